package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	setups "github.com/lintel/lintel/modules/agent/domain"
	stores "github.com/lintel/lintel/modules/storage/adapters"
	screens "github.com/lintel/lintel/modules/tui/adapters"
	tui "github.com/lintel/lintel/modules/tui/contract"
)

type tuiSettings = tui.Settings

func resumeCommand(o *options) *cobra.Command {
	return o.opensTUI(&cobra.Command{Use: "resume [ID|--last] [PROMPT]", Short: "Go on with an earlier thread, or pick one"}, tui.Resume)
}

func forkCommand(o *options) *cobra.Command {
	return o.opensTUI(&cobra.Command{Use: "fork [ID|--last] [PROMPT]", Short: "Go on in a copy of an earlier thread"}, tui.Fork)
}

// opensTUI gives cmd the flags and the work of a command that opens the TUI.
func (o *options) opensTUI(cmd *cobra.Command, start tui.Start) *cobra.Command {
	launch, link := tui.Launch{Start: start}, &uplink{}
	var images []string
	flags := cmd.Flags()
	openingFlags(flags, &launch.Opening)
	link.flags(flags)
	flags.StringArrayVarP(&images, "image", "i", nil, "attach this image `file`")
	if start != tui.New {
		flags.BoolVar(&launch.Last, "last", false, "take this folder's newest thread")
	}
	cmd.Args = noMistypedCommand
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if link.at, err = o.site(""); err != nil {
			return err
		}
		if start != tui.New && !launch.Last && len(args) > 0 {
			if launch.ThreadID, args = args[0], args[1:]; link.remote == "" {
				launch.ThreadID, err = stores.Resolve(link.at.home, launch.ThreadID)
			}
		}
		found, badSettings := link.at.outfit()
		input, badImage := firstInput(strings.Join(args, " "), images)
		if err := cmp.Or(err, badSettings, badImage); err != nil {
			return err
		}
		o.insist(found.set, &launch.Opening.Setup)
		if link.remote != "" { // that engine reads its own settings
			launch.Opening.Setup = protocol.Amend(setups.Restrictions(found.set.setup()), launch.Opening.Setup)
		} else if o.dir != "" {
			launch.Opening.Cwd = link.at.dir
		}
		launch.Settings, launch.Input, launch.Home, launch.Dir = found.set.tuiSettings, input, link.at.home, link.at.dir
		launch.Remote, launch.Share = link.remote, o.share(link)
		launch.Connect = func(ctx context.Context) (protocol.Client, error) { return o.connect(ctx, link) }
		return errors.Join(screens.Run(cmd.Context(), launch), link.close())
	}
	return cmd
}

// noMistypedCommand keeps a slip such as "thraeds" from going to the model as a prompt.
func noMistypedCommand(cmd *cobra.Command, args []string) error {
	const shortest = 5
	if len(args) == 0 || len(args[0]) < shortest || cmd.ArgsLenAtDash() == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if like := cmd.SuggestionsFor(args[0]); len(like) > 0 {
		return protocol.Errorf(protocol.CodeInvalid, "there is no command %q; did you mean %q? To send it as a prompt, put -- before it", args[0], like[0])
	}
	return nil
}
