package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	editors "github.com/lintel/lintel/modules/acp/adapters"
	acp "github.com/lintel/lintel/modules/acp/contract"
)

func acpCommand(opts *options) *cobra.Command {
	editor := acp.Editor{In: os.Stdin, Out: os.Stdout}
	cmd := &cobra.Command{
		Use:   "acp",
		Short: "Serve an editor over the Agent Client Protocol",
		Args:  cobra.NoArgs,
		RunE: here(opts.site, func(cmd *cobra.Command, at site, _ []string) error {
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			engine := opts.engine(at)
			editor.Opening.Setup = opts.forced(at, editor.Opening.Setup)
			return errors.Join(editors.Serve(ctx, engine.Connect, editor), engine.Close())
		}),
	}
	openingFlags(cmd.Flags(), &editor.Opening)
	return cmd
}
