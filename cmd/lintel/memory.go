package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	servers "github.com/lintel/lintel/modules/mcp/adapters"
	notes "github.com/lintel/lintel/modules/memory/adapters"
	recall "github.com/lintel/lintel/modules/memory/app"
	memory "github.com/lintel/lintel/modules/memory/contract"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	planning "github.com/lintel/lintel/modules/schedule/app"
)

type memorySettings = memory.Settings

func (s site) notes(redact func(string) string) notes.Store {
	return notes.Open(filepath.Join(s.home, "memory"), s.dir, redact)
}

func withMemory(a *assembly) error {
	if on := a.set.Memory; on != nil && !*on {
		return nil
	}
	store := a.notes(a.parts.Redact)
	book := recall.Notebook{Store: store, Watched: a.watched}
	a.parts.Tools, a.sections = append(a.parts.Tools, book.Tools()...), append(a.sections, book.Compose)
	if a.set.Learning {
		learner := recall.Learner{Store: store, Study: store, Connect: a.connect, Redact: a.parts.Redact, Dir: a.dir, Skip: a.thread.ID}
		start, stop := learner.Behind(a.watched, a.host.Emit)
		a.sections, a.closers = append(a.sections, start), append(a.closers, stop)
	}
	return nil
}

// watched reports whether a thread is the user's own: no subagent, not ephemeral, and no schedule's run in progress.
func (r rig) watched() bool {
	return r.thread.ParentThreadID == "" && !r.thread.Ephemeral && !planning.Runs(planner(r.home), r.thread.ID)
}

func memoryCommand(opts *options) *cobra.Command {
	c := notes.Console{Out: os.Stdout, Hints: os.Stderr}
	var learner recall.Learner
	var at site
	command := func(use, short string, count cobra.PositionalArgs, run func(ctx context.Context, arg string) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: count, RunE: here(opts.outfit, func(cmd *cobra.Command, found outfit, args []string) error {
			box := sandboxes.Open(found.scope())
			defer box.Close()
			redact := servers.Open(found.mcpGround(box), found.mcpRoster().Entries()).Redact // this starts none
			at, c.Store = found.site, found.notes(redact)
			learner.Store, learner.Study, learner.Redact, learner.Dir = c.Store, c.Store, redact, at.dir
			return run(cmd.Context(), strings.Join(args, ""))
		})}
	}
	list := func(context.Context, string) error { return c.List() }

	var diffs bool
	log := command("log", "List the changes to the notes", cobra.NoArgs, func(context.Context, string) error { return c.Log(diffs) })
	log.Flags().BoolVarP(&diffs, "patch", "p", false, "show what each one changed")
	learn := command("learn", "Learn from this project's past threads, which spends tokens", cobra.NoArgs, func(ctx context.Context, _ string) error {
		engine := opts.engine(at)
		ctx, stop := untilSignal(ctx)
		defer stop()
		learner.Connect = engine.Connect
		return errors.Join(c.Learn(ctx, learner), engine.Close())
	})
	learn.Flags().StringVarP(&learner.Model, "model", "m", "", "use this `provider/model`")

	cmd := command("memory", "See, forget and revert what the agent remembers", cobra.NoArgs, list)
	cmd.AddCommand(log, learn,
		command("list", "List this project's notes and the global ones", cobra.NoArgs, list),
		command("show NAME", "Print a note", cobra.ExactArgs(1), func(_ context.Context, name string) error { return c.Show(name) }),
		command("forget NAME", "Delete a note", cobra.ExactArgs(1), func(_ context.Context, name string) error { return c.Forget(name) }),
		command("revert [CHANGE]", "Undo a change, by default the last one", cobra.MaximumNArgs(1), func(_ context.Context, id string) error { return c.Revert(id) }),
	)
	return cmd
}
