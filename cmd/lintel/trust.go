package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	config "github.com/lintel/lintel/modules/config/contract"
	printer "github.com/lintel/lintel/modules/headless/adapters"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func trustCommand(opts *options) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Review this repository's own settings, and unapproved changes to its policy",
		Args:  cobra.NoArgs,
		RunE: here(opts.site, func(cmd *cobra.Command, at site, _ []string) error {
			project, err := at.project()
			if err != nil {
				return err
			}
			ask, open := printer.Confirm(os.Stdin, os.Stdout, yes), false
			if len(project.Files) > 0 && !project.Trusted {
				open = ask(cmd.Context(), trustQuestion(project)).Decision != protocol.Accept
				if !open {
					if err := at.loader.Trust(project); err != nil {
						return err
					}
				}
			}
			check := at.gate(func() bool { return false }).Settle(cmd.Context(), tools.Turn{Setup: protocol.Setup{Cwd: at.dir}, Ask: ask})
			if check.Unchecked != "" {
				return errors.New(check.Unchecked)
			}
			if open || len(check.Unapproved) > 0 {
				return exitFailed
			}
			fmt.Println("Nothing here waits for your approval.")
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "accept what is shown without asking")
	return cmd
}

// trustQuestion shows each of a project's files whole.
func trustQuestion(project config.Project) protocol.Approval {
	plan := patch.Plan{Dir: project.Root}
	for _, name := range slices.Sorted(maps.Keys(project.Files)) {
		plan.Changes = append(plan.Changes, patch.Change{Path: filepath.Join(project.Root, name), After: &patch.File{Data: project.Files[name], Mode: 0o644}})
	}
	return protocol.Approval{Reason: "Trust these settings of " + project.Root + "?", Changes: patches.New().Describe(plan)}
}
