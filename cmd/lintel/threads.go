package main

import (
	stores "github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

func (s site) store() storage.Store { return stores.New(s.home) }
