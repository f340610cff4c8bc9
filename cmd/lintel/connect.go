package main

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/lintel/lintel/contracts/protocol"
	server "github.com/lintel/lintel/modules/server/contract"
	tui "github.com/lintel/lintel/modules/tui/contract"
)

// uplink is how one run of the TUI reaches its engine.
type uplink struct {
	at     site
	remote string
	// hub is set by connect, unless the engine is remote. Other screens join the TUI's threads through it.
	hub server.Hub
	// closers run, last first, once the TUI has closed its client.
	closers []func() error
}

func (u *uplink) flags(flags *pflag.FlagSet) {
	flags.StringVar(&u.remote, "remote", "", "use the engine of the app-server at this `URL`")
}

func (u *uplink) close() (err error) {
	for i := len(u.closers) - 1; i >= 0; i-- {
		err = errors.Join(err, u.closers[i]())
	}
	return err
}

// connect is called once, after the first screen is drawn.
func (o *options) connect(_ context.Context, u *uplink) (protocol.Client, error) {
	if u.remote != "" {
		return nil, protocol.Errorf(protocol.CodeInvalid, "this build cannot reach a remote engine")
	}
	hub, stop := o.hub(u.at)
	u.hub, u.closers = hub, append(u.closers, stop)
	return hub.Connect(protocol.InitializeParams{ClientInfo: protocol.ClientInfo{Name: "lintel"}, Lintel: &protocol.Dialect{Device: "terminal"}}), nil
}

// share gives what /remote calls, or nil to leave that command out. It runs before connect, and the
// function that it gives runs after.
func (o *options) share(*uplink) tui.Share { return nil }
