package main

import (
	permission "github.com/lintel/lintel/modules/permission/contract"
	permissions "github.com/lintel/lintel/modules/permission/domain"
)

func (r rig) judge() (permission.Judge, error) { return permissions.Modes{}, nil }
