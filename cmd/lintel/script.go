package main

import "github.com/lintel/lintel/contracts/protocol"

func withScripts(*assembly) error { return nil }

func (o *options) workflowHandlers(func() protocol.Client) []protocol.Handler { return nil }
