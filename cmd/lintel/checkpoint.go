package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lintel/lintel/contracts/protocol"
	engine "github.com/lintel/lintel/modules/agent/app"
	checkpoints "github.com/lintel/lintel/modules/checkpoint/adapters"
	printer "github.com/lintel/lintel/modules/headless/adapters"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	workspaces "github.com/lintel/lintel/modules/workspace/adapters"
)

// checkpoints takes a function that says whether commands still run in the background.
func (s site) checkpoints(set settings, addDirs []string, running func() bool) checkpoints.Parts {
	return checkpoints.Parts{
		Settings: set.checkpointSettings, Home: s.home, Dir: s.dir, AddDirs: addDirs,
		Running: running, Patches: patches.New(), Walk: workspaces.Walk,
	}
}

func undoCommand(opts *options) *cobra.Command {
	params := &protocol.UndoParams{Files: true}
	cmd := rewindCommand(opts, "undo", "Take back what the last turn did to files", params)
	cmd.Flags().StringVar(&params.BeforeTurnID, "before", "", "take back this `turn` and all later ones")
	return cmd
}

func redoCommand(opts *options) *cobra.Command {
	return rewindCommand(opts, "redo", "Reverse the last undo", &protocol.UndoParams{Files: true, Redo: true})
}

func rewindCommand(opts *options, name, short string, params *protocol.UndoParams) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: here(opts.site, func(cmd *cobra.Command, at site, _ []string) error {
			// The settings stay unread: undo has to work after a turn that broke them.
			store := checkpoints.New(at.checkpoints(settings{}, nil, func() bool { return false }))
			ask, declined := printer.Confirm(os.Stdin, os.Stdout, yes), "Nothing was changed."
			if !term.IsTerminal(int(os.Stdin.Fd())) {
				ask, declined = printer.Confirm(nil, os.Stdout, yes), "Nothing was changed. Pass --yes to go ahead."
			}
			record := func(done protocol.Undo) error { return engine.Restored(at.store(), params.Redo, done) }
			report, err := checkpoints.Offer(cmd.Context(), store, at.dir, *params, at.threadConsole().Prompt, ask, record)
			if err != nil {
				return err
			}
			if report == "" {
				fmt.Println(declined)
				return exitFailed
			}
			fmt.Println(report)
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "go ahead without asking")
	cmd.Flags().StringVar(&params.ThreadID, "thread", "", "the thread's `id`; by default the one that changed this folder last")
	return cmd
}
