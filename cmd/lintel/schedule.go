package main

import "github.com/lintel/lintel/contracts/protocol"

func withSchedules(*assembly) error { return nil }

func (o *options) scheduleHandlers() []protocol.Handler { return nil }
