package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	setups "github.com/lintel/lintel/modules/agent/domain"
	schedules "github.com/lintel/lintel/modules/schedule/adapters"
	planning "github.com/lintel/lintel/modules/schedule/app"
	schedule "github.com/lintel/lintel/modules/schedule/contract"
)

func planner(home string) schedule.Planner {
	return planning.New(schedules.Ledger(filepath.Join(home, "schedules")))
}

func openPlanner() (schedule.Planner, error) {
	home, err := stateFolder()
	return planner(home), err
}

func withSchedules(a *assembly) error {
	if a.scheduled {
		if project, err := a.project(); err != nil || project.Changed { // its servers and the like would be off, and nobody would see
			return cmp.Or(err, errors.New("this repository's own settings have changed since you trusted them; run 'lintel trust'"))
		}
	}
	desk := planning.Desk{Planner: planner(a.home), Connect: a.connect, Redact: a.parts.Redact, InWorktree: a.origin != ""}
	a.parts.Tools = append(a.parts.Tools, desk.Tools()...)
	return nil
}

func (o *options) scheduleHandlers() []protocol.Handler {
	return planning.Office{Open: openPlanner, Complete: o.completeSetup, Engine: func() (func() protocol.Client, func() error, error) {
		at, err := o.site("")
		if err != nil {
			return nil, nil, err
		}
		engine := o.engine(at)
		return engine.Connect, engine.Close, nil
	}}.Handlers()
}

// completeSetup fixes the folder, the model and the authority that a thread would start with now.
func (o *options) completeSetup(ctx context.Context, setup protocol.Setup) (protocol.Setup, error) {
	at, err := o.outfit(setup.Cwd)
	if err := cmp.Or(err, setups.CheckSetup(setup)); err != nil {
		return setup, err
	}
	name, err := at.modelDirectory().Name(ctx, setup.Model)
	setup = protocol.Amend(at.set.setup(), setup)
	setup.Cwd, setup.Model = at.dir, name
	return setup, err
}

// runSchedules runs schedules as they fall due. It returns when ctx has ended and its runs are on record,
// so the engine must outlast it.
func (o *options) runSchedules(ctx context.Context, connect func() protocol.Client) {
	warn := func(err error) { fmt.Fprintln(os.Stderr, "lintel:", err) }
	if p, err := openPlanner(); err != nil {
		warn(err)
	} else {
		p.Serve(ctx, connect, warn)
	}
}

func scheduleCommand(opts *options) *cobra.Command {
	c := schedules.Console{Out: os.Stdout, Hints: os.Stderr}
	command := func(use, short string, count int, run func(ctx context.Context, args []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(count), RunE: here(opts.site, func(cmd *cobra.Command, at site, args []string) error {
			engine := opts.engine(at)
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			c.Client = engine.Connect()
			return errors.Join(run(ctx, args), engine.Close())
		})}
	}
	onID := func(op protocol.Op[protocol.ScheduleRef, protocol.Empty]) func(context.Context, []string) error {
		return func(ctx context.Context, args []string) error {
			_, err := protocol.Call(ctx, c.Client, op, protocol.ScheduleRef{ScheduleID: args[0]})
			return err
		}
	}
	list := func(ctx context.Context, _ []string) error { return c.List(ctx) }

	var when protocol.ScheduleTime
	var opening protocol.Opening
	add := command("add --cron EXPR|--at TIME|--window HOURS [flags] PROMPT", "Schedule a prompt for this folder", 1, func(ctx context.Context, args []string) error {
		if len(opening.AddDirs) > 0 || opening.Worktree {
			return protocol.Errorf(protocol.CodeInvalid, "a schedule works in its own folder, and takes neither --add-dir nor --worktree")
		}
		at, err := opts.outfit("")
		if err != nil {
			return err
		}
		if others := opts.insist(at.set, &opening.Setup); len(others) > 0 {
			return protocol.Errorf(protocol.CodeInvalid, "a schedule does not keep -c %s; put it in the settings, or give it to the runner", others[0])
		}
		return c.Add(ctx, protocol.ScheduleAddParams{Prompt: args[0], ScheduleTime: when, Setup: opening.Setup})
	})
	flags := add.Flags()
	openingFlags(flags, &opening)
	flags.Lookup("add-dir").Hidden, flags.Lookup("worktree").Hidden = true, true
	flags.StringVar(&when.Cron, "cron", "", "repeat it by this `expression`, such as '0 9 * * 1-5'")
	flags.StringVar(&when.At, "at", "", "run it once at this `time`: 2030-01-31 09:00, 17:30, 90m or now")
	flags.StringVar(&when.Window, "window", "", "start it only in these off-peak `hours`, such as 22:00-06:00")
	flags.StringVar(&when.Zone, "zone", "", "read times in this `zone`, such as Europe/Berlin")

	cmd := command("schedule", "Run prompts later: by cron, once or off-peak", 0, list)
	cmd.PersistentFlags().BoolVar(&c.JSON, "json", false, "print schedules as JSON")
	cmd.AddCommand(add,
		command("list", "List the schedules of every folder", 0, list),
		command("remove ID", "Remove a schedule, and stop its run", 1, onID(protocol.ScheduleRemove)),
		command("stop ID", "Stop a schedule's run in progress", 1, onID(protocol.ScheduleStop)),
		command("pause ID", "Start no more runs of a schedule", 1, func(ctx context.Context, args []string) error { return c.Pause(ctx, args[0], true) }),
		command("resume ID", "Let a paused schedule go on", 1, func(ctx context.Context, args []string) error { return c.Pause(ctx, args[0], false) }),
		command("run-due", "Run what is due, and wait for it; for the system's timer", 0, func(ctx context.Context, _ []string) error { return c.RunDue(ctx) }),
	)
	return cmd
}
