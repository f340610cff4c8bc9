package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	printer "github.com/lintel/lintel/modules/headless/adapters"
	headless "github.com/lintel/lintel/modules/headless/contract"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	scripts "github.com/lintel/lintel/modules/script/adapters"
	scripting "github.com/lintel/lintel/modules/script/app"
)

type workflowFlags struct {
	*options
	opening     protocol.Opening
	yes         bool
	args, amend string
}

func workflowCommand(opts *options) *cobra.Command {
	f := &workflowFlags{options: opts}
	run := f.command("run NAME|FILE", "Run a saved workflow, or the script in a file", cobra.ExactArgs(1), func(ctx context.Context, c scripts.Console, args []string) error {
		return c.Start(ctx, scripting.Order{Args: protocol.JSON(f.args)}, args[0])
	})
	resume := f.command("resume [RUN]", "Go on with a stopped or failed run; by default, the newest", cobra.MaximumNArgs(1), func(ctx context.Context, c scripts.Console, args []string) error {
		id, err := c.Pick(args, protocol.WorkflowStopped, protocol.WorkflowFailed)
		if err != nil {
			return err
		}
		return c.Start(ctx, scripting.Order{RunID: id}, f.amend)
	})
	save := f.command("save NAME FILE", "Save a script under a name, or amend a saved one", cobra.ExactArgs(2), func(ctx context.Context, c scripts.Console, args []string) error {
		return c.SaveFile(ctx, args[0], args[1])
	})
	run.Flags().StringVar(&f.args, "args", "", "give the script this `JSON` as args")
	resume.Flags().StringVar(&f.amend, "amend", "", "go on under the script of this `NAME|FILE`")
	openingFlags(run.Flags(), &f.opening)
	openingFlags(resume.Flags(), &f.opening)
	for _, cmd := range []*cobra.Command{run, resume, save} {
		cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "approve the script that is shown without asking")
	}

	cmd := &cobra.Command{Use: "workflow", Short: "Run scripts that ask agents and run commands, and that can be resumed"}
	cmd.AddCommand(run, resume, save,
		f.command("list", "List the saved workflows and this folder's runs", cobra.NoArgs, func(_ context.Context, c scripts.Console, _ []string) error {
			return c.List()
		}),
		f.command("show NAME|RUN", "Print the script of a saved workflow or a run", cobra.ExactArgs(1), func(_ context.Context, c scripts.Console, args []string) error {
			return c.Show(args[0])
		}),
		f.command("stop [RUN]", "Stop a run; by default, the newest", cobra.MaximumNArgs(1), func(ctx context.Context, c scripts.Console, args []string) error {
			id, err := c.Pick(args, protocol.WorkflowRunning)
			if err != nil {
				return err
			}
			return c.Stop(ctx, id)
		}),
	)
	return cmd
}

func (f *workflowFlags) command(use, short string, takes cobra.PositionalArgs, do func(context.Context, scripts.Console, []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: takes, RunE: here(f.site, func(cmd *cobra.Command, at site, args []string) error {
		box := sandboxes.Open(outfit{site: at}.scope())
		defer box.Close()
		return do(cmd.Context(), scripts.Console{
			Workflows: at.workflows(scripts.NewInterpreter(box).Run),
			Ask:       printer.Confirm(os.Stdin, os.Stderr, f.yes), Stdout: os.Stdout, Stderr: os.Stderr,
			Call: func(ctx context.Context, earlier, tool string, arguments protocol.JSON) error {
				job := headless.Job{Tool: tool, Arguments: arguments, Stdout: os.Stderr, Stderr: os.Stderr}
				job.Opening, job.Cwd = f.opening, at.dir
				if thread, err := at.store().Read(earlier, false); err == nil && cmp.Or(thread.WorktreeOf, thread.Cwd) == at.dir {
					job.Resume, job.Fork, job.Cwd = earlier, true, ""
				}
				return f.runJob(ctx, at, job)
			},
		}, args)
	})}
}
