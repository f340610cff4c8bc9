package main

import (
	"context"
	"net/http"
	"os"

	"github.com/spf13/pflag"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
	rpc "github.com/lintel/lintel/modules/server/adapters"
	server "github.com/lintel/lintel/modules/server/contract"
	tui "github.com/lintel/lintel/modules/tui/contract"
	doors "github.com/lintel/lintel/modules/web/adapters"
)

// uplink is how one run of the TUI reaches its engine.
type uplink struct {
	at     site
	remote string
	// hub is set by connect, unless the engine is remote. Other screens join the TUI's threads through it.
	hub server.Hub
	// closers run once the TUI has closed its client.
	closers
}

func (u *uplink) flags(flags *pflag.FlagSet) {
	flags.StringVar(&u.remote, "remote", "", "use the engine at this `URL`: unix://[PATH], ws://HOST:PORT or ssh://HOST/FOLDER")
}

// connect is a tui.Connect.
func (o *options) connect(ctx context.Context, u *uplink) (protocol.Client, error) {
	if u.remote != "" {
		return o.dial(ctx, u)
	}
	hub, stop := o.hub(u.at)
	u.hub, u.closers = hub, append(u.closers, stop)
	return hub.Connect(protocol.InitializeParams{ClientInfo: protocol.ClientInfo{Name: "lintel"}, Lintel: &protocol.Dialect{Device: terminalDevice()}}), nil
}

func terminalDevice() string { return "terminal at " + rpc.Host() }

func (o *options) dial(ctx context.Context, u *uplink) (protocol.Client, error) {
	if len(o.overrides) > 0 {
		return nil, protocol.Errorf(protocol.CodeInvalid, "-c does not reach a remote engine; change that engine's own settings")
	}
	address := u.remote
	if address == "unix://" {
		address += rpc.Socket(u.at.home)
	}
	remote, err := client.Dial(ctx, address, client.Options{Name: "lintel", Device: terminalDevice(), Cwd: u.at.dir, Token: os.Getenv(rpc.TokenVariable)})
	if err != nil {
		return nil, err
	}
	return rpc.Traced(remote), nil
}

// share gives what /remote calls, or nil to leave that command out. It runs before connect, and the
// function that it gives runs after.
func (o *options) share(u *uplink) tui.Share {
	if u.remote != "" {
		return nil
	}
	sharer := doors.NewSharer(webOptions(), func() (string, http.Handler) { return u.at.home, rpc.New(u.hub, u.at.home, u.at.dir).RPC() })
	u.closers = append(u.closers, sharer.Close)
	return sharer.Share
}
