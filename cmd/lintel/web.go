package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	rpc "github.com/lintel/lintel/modules/server/adapters"
	doors "github.com/lintel/lintel/modules/web/adapters"
	web "github.com/lintel/lintel/modules/web/contract"
)

// webOptions are no settings, so that no repository can put the engine on the network.
func webOptions() web.Options {
	return web.Options{Cert: os.Getenv("LINTEL_WEB_CERT"), Key: os.Getenv("LINTEL_WEB_KEY")}
}

func webCommand(opts *options) *cobra.Command {
	where := webOptions()
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Work in a browser, on this machine or a phone",
		Args:  cobra.NoArgs,
		RunE: here(opts.site, func(cmd *cobra.Command, at site, _ []string) error {
			ctx, cancel := untilSignal(cmd.Context())
			defer cancel()
			hub, stop := opts.hub(at)
			door, err := doors.Open(where, at.home, rpc.New(hub, at.home, at.dir).RPC())
			if err != nil {
				return errors.Join(err, stop())
			}
			door.Announce(os.Stdout, os.Stderr)
			if !noOpen {
				door.Browse(os.Stderr)
			}
			return errors.Join(door.Wait(ctx), stop(), door.Close())
		}),
	}
	cmd.Flags().StringVar(&where.Listen, "listen", "", "listen on `HOST[:PORT]` in place of 127.0.0.1; beyond loopback, with TLS")
	cmd.Flags().StringVar(&where.Cert, "cert", where.Cert, "use the TLS certificate in this PEM `file` in place of a self-made one")
	cmd.Flags().StringVar(&where.Key, "key", where.Key, "the PEM `file` with that certificate's key")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "print the link without opening a browser")
	return cmd
}
