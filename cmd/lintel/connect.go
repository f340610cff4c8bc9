package main

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	tui "github.com/lintel/lintel/modules/tui/contract"
)

// uplink is how one run of the TUI reaches its engine.
type uplink struct {
	at     site
	remote string
	// engine is set by connect, unless the engine is remote.
	engine agent.Engine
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
	u.engine = o.engine(u.at)
	u.closers = append(u.closers, u.engine.Close)
	return u.engine.Connect(), nil
}

// share gives what /remote calls, or nil to leave that command out. It runs before connect, and the
// function that it gives runs after.
func (o *options) share(*uplink) tui.Share { return nil }
