package main

import "github.com/lintel/lintel/contracts/protocol"

func (o *options) pluginHandlers() []protocol.Handler { return nil }
