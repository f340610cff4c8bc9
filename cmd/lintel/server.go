package main

import (
	"errors"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	rpc "github.com/lintel/lintel/modules/server/adapters"
	hubs "github.com/lintel/lintel/modules/server/app"
	server "github.com/lintel/lintel/modules/server/contract"
)

// hub starts an engine that clients can share. Stop ends its turns and then its connections.
func (o *options) hub(at site) (hub server.Hub, stop func() error) {
	engine := o.engine(at)
	hub = rpc.TracedHub{Hub: hubs.New(engine.Connect, rpc.Host(), func() protocol.Setup { return o.forced(at, protocol.Setup{}) })}
	return hub, func() error { return errors.Join(engine.Close(), hub.Close()) }
}

func serverCommand(opts *options) *cobra.Command {
	var listen string
	var idle time.Duration
	cmd := &cobra.Command{
		Use:   "app-server",
		Short: "Serve the engine to editors, SDKs and other screens over JSON-RPC",
		Args:  cobra.NoArgs,
		RunE: here(opts.site, func(cmd *cobra.Command, at site, _ []string) error {
			hub, stop := opts.hub(at)
			service := rpc.New(hub, at.home, at.dir)
			ctx, cancel := untilSignal(cmd.Context())
			defer cancel()
			if listen == "stdio://" {
				return service.Stdio(ctx, os.Stdin, os.Stdout, stop)
			}
			if idle > 0 { // a server that may go at any time takes on no schedule
				return service.Listen(service.UntilIdle(ctx, idle), listen, os.Stderr, stop)
			}
			var scheduler sync.WaitGroup
			scheduler.Go(func() {
				opts.runSchedules(ctx, func() protocol.Client {
					return hub.Connect(protocol.InitializeParams{ClientInfo: protocol.ClientInfo{Name: "schedule"}, Lintel: &protocol.Dialect{Device: "schedule"}})
				})
			})
			return service.Listen(ctx, listen, os.Stderr, func() error {
				cancel()
				scheduler.Wait()
				return stop()
			})
		}),
	}
	cmd.Flags().StringVar(&listen, "listen", "stdio://", "serve on this `address`: stdio://, unix://[PATH] or ws://127.0.0.1:PORT")
	cmd.Flags().DurationVar(&idle, "exit-when-idle", 0, "exit after this `time` with no client and no open thread")
	cmd.AddCommand(&cobra.Command{
		Use:   "proxy",
		Short: "Join standard input and output to your daemon, starting it if need be",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := stateFolder()
			if err != nil {
				return err
			}
			return rpc.Proxy(cmd.Context(), home, []string{"app-server", "--listen", "unix://", "--exit-when-idle", "10m"}, os.Stdin, os.Stdout)
		},
	})
	return cmd
}
