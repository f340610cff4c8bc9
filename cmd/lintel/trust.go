package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	configs "github.com/lintel/lintel/modules/config/adapters"
	printer "github.com/lintel/lintel/modules/headless/adapters"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func trustCommand(opts *options) *cobra.Command {
	var yes, withdraw bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Review this repository's own settings, and unapproved changes to its policy",
		Args:  cobra.NoArgs,
		RunE: here(opts.site, func(cmd *cobra.Command, at site, _ []string) error {
			if withdraw {
				return configs.Withdraw(at.loader, os.Stdout)
			}
			ask := printer.Confirm(os.Stdin, os.Stdout, yes)
			review := configs.Review{Loader: at.loader, Ask: ask, Show: patches.Additions, Out: os.Stdout, Settle: func(ctx context.Context, ask func(context.Context, protocol.Approval) protocol.Answer) protocol.ArchitectureCheck {
				return at.gate(func() bool { return false }).Settle(ctx, tools.Turn{Setup: protocol.Setup{Cwd: at.dir}, Ask: ask})
			}}
			settled, err := review.Run(cmd.Context())
			if err == nil && !settled {
				return exitFailed
			}
			return err
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "accept what is shown without asking")
	cmd.Flags().BoolVar(&withdraw, "withdraw", false, "go on without this repository's own settings")
	cmd.MarkFlagsMutuallyExclusive("yes", "withdraw")
	return cmd
}

func (o *options) trustHandlers() []protocol.Handler {
	return []protocol.Handler{
		placed(o.site, protocol.TrustRead, func(_ context.Context, at site, _ protocol.Place) (protocol.Trust, error) {
			return configs.Awaiting(at.loader)
		}),
		placed(o.site, protocol.TrustGive, func(_ context.Context, at site, p protocol.TrustGiveParams) (protocol.Empty, error) {
			return protocol.Empty{}, configs.Give(at.loader, p.Digest)
		}),
	}
}
