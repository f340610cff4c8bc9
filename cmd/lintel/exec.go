package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	printer "github.com/lintel/lintel/modules/headless/adapters"
	headless "github.com/lintel/lintel/modules/headless/contract"
	stores "github.com/lintel/lintel/modules/storage/adapters"
)

// execFlags are those of exec that a Job does not hold as they are typed.
type execFlags struct {
	job    headless.Job
	images []string
	schema string
	last   bool
	goal   bool
	budget int
}

func execCommand(opts *options) *cobra.Command {
	f := &execFlags{job: headless.Job{Stdout: os.Stdout, Stderr: os.Stderr}}
	cmd := &cobra.Command{
		Use:   "exec [flags] [PROMPT]",
		Short: "Run one task with no questions, and print the answer",
		Long: `Run one task with no questions, and print the answer.

What is piped in is added to the prompt. With no PROMPT, or -, it is the prompt.

Exit codes: 0 done; 1 failed, or the goal was not reached; 2 wrong use or bad settings; 3 done, but the architecture gate objects.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && args[0] == "review" && cmd.ArgsLenAtDash() != 0 { // a command of Codex's exec
				return protocol.Errorf(protocol.CodeInvalid, "run 'lintel review'. To send the word as a prompt, put -- before it")
			}
			return f.run(cmd.Context(), opts, args)
		},
	}
	flags := cmd.PersistentFlags()
	openingFlags(flags, &f.job.Opening)
	flags.BoolVar(&f.job.JSON, "json", false, "print events as JSON lines")
	flags.StringArrayVarP(&f.images, "image", "i", nil, "attach this image `file`")
	flags.StringVar(&f.schema, "output-schema", "", "make the last message fit the JSON Schema in this `file`")
	flags.StringVarP(&f.job.LastMessage, "output-last-message", "o", "", "write the last message to this `file`")
	flags.BoolVar(&f.goal, "goal", false, "make the prompt a goal, and take turns until it is reached; with resume and no prompt, go on with the thread's goal")
	flags.IntVar(&f.budget, "token-budget", 0, "stop the goal after this many `tokens`")
	cmd.Flags().BoolVar(&f.job.Ephemeral, "ephemeral", false, "keep no log of the thread")

	// Codex's SDK and scripts pass these.
	flags.BoolVar(&f.job.JSON, "experimental-json", false, "")
	flags.Bool("skip-git-repo-check", false, "")
	flags.String("thread-source", "", "")
	flags.String("color", "", "")
	for _, name := range []string{"experimental-json", "skip-git-repo-check", "thread-source", "color"} {
		flags.Lookup(name).Hidden = true
	}

	cmd.AddCommand(
		f.sequel(opts, "resume", "Run one more task in an earlier thread"),
		f.sequel(opts, "fork", "Run one more task in a copy of an earlier thread"),
	)
	return cmd
}

func (f *execFlags) sequel(opts *options, name, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name + " ID|--last [PROMPT]",
		Short: short,
		Args:  cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.job.Fork = name == "fork"; !f.last && len(args) > 0 && args[0] != "" {
				f.job.Resume, args = args[0], args[1:]
			} else if !f.last || len(args) > 1 {
				return protocol.Errorf(protocol.CodeInvalid, "give either a thread's id or --last, and then the prompt")
			}
			return f.run(cmd.Context(), opts, args)
		},
	}
	cmd.Flags().BoolVar(&f.last, "last", false, "take this folder's newest thread")
	return cmd
}

func (f *execFlags) run(ctx context.Context, opts *options, args []string) error {
	at, err := opts.site("")
	if err != nil {
		return err
	}
	job := f.job
	if job.Cwd = opts.dir; f.last {
		job.Last = at.dir
	}
	if job.Resume != "" {
		if job.Resume, err = stores.Resolve(at.home, job.Resume); err != nil {
			return err
		}
	}
	if err := f.task(&job, args); err != nil {
		return err
	}
	if f.schema != "" {
		if job.OutputSchema, err = printer.Schema(f.schema); err != nil {
			return err
		}
	}
	return opts.runJob(ctx, at, job)
}

// task gives a job its prompt or its goal.
func (f *execFlags) task(job *headless.Job, args []string) (err error) {
	switch {
	case f.budget != 0 && !f.goal:
		return protocol.Errorf(protocol.CodeInvalid, "--token-budget needs --goal")
	case f.goal && len(f.images) > 0:
		return protocol.Errorf(protocol.CodeInvalid, "a goal is text; name the image's file in it")
	}
	text := ""
	if resumes := job.Resume != "" || f.last; !f.goal || !resumes || len(args) > 0 {
		if text, err = printer.Prompt(strings.Join(args, ""), os.Stdin, os.Stderr); err != nil {
			return err
		}
	}
	if f.goal {
		job.Goal = &protocol.GoalSetParams{Objective: text, Status: protocol.GoalActive, TokenBudget: f.budget}
		return nil
	}
	job.Input, err = firstInput(text, f.images)
	return err
}

func (o *options) runJob(ctx context.Context, at site, job headless.Job) (err error) {
	if len(o.overrides) > 0 {
		found, err := at.outfit()
		if err != nil {
			return err
		}
		o.insist(found.set, &job.Setup)
	}
	if project, err := at.project(); err == nil && len(project.Files) > 0 && !project.Trusted && project.Lapsed == "" {
		fmt.Fprintln(os.Stderr, "lintel: this repository's own settings are ignored until you run 'lintel trust'")
	}
	engine := o.engine(at)
	defer func() { err = errors.Join(err, engine.Close()) }()
	ctx, stop := untilSignal(ctx)
	defer stop()
	turn, err := printer.Run(ctx, engine.Connect(), job)
	switch {
	case err != nil:
		return err
	case turn.Status != protocol.TurnDone:
		return exitFailed
	case turn.Architecture != nil:
		return exitViolations
	}
	return nil
}

// untilSignal ends with the first signal to stop. A second one kills the program.
func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
