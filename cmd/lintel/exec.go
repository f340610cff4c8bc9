package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	printer "github.com/lintel/lintel/modules/headless/adapters"
	headless "github.com/lintel/lintel/modules/headless/contract"
)

const maxPrompt = 8 << 20

func execCommand(opts *options) *cobra.Command {
	job := headless.Job{Stdout: os.Stdout, Stderr: os.Stderr}
	cmd := &cobra.Command{
		Use:   "exec [flags] PROMPT",
		Short: "Run one task with no questions, and print the answer",
		Long: `Run one task with no questions, and print the answer. With - as PROMPT, read it from standard input.

Exit codes: 0 done; 1 failed; 2 wrong use or bad settings; 3 done, but the architecture gate objects.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := readPrompt(args[0])
			if err != nil {
				return err
			}
			job.Input = []protocol.Input{{Type: protocol.InputText, Text: text}}
			return runJob(cmd, opts, job)
		},
	}
	cmd.Flags().BoolVar(&job.JSON, "json", false, "print events as JSON lines")
	cmd.Flags().StringVarP(&job.Thread.Model, "model", "m", "", "use this `provider/model`")
	cmd.Flags().Func("mode", "use this `mode`: plan, build, edit, auto or yolo", func(text string) error {
		return job.Thread.Mode.UnmarshalText([]byte(text))
	})
	return cmd
}

func readPrompt(arg string) (string, error) {
	if arg != "-" {
		return arg, nil
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, maxPrompt+1))
	if len(text) > maxPrompt {
		return "", protocol.Errorf(protocol.CodeInvalid, "the prompt is longer than %d MiB", maxPrompt>>20)
	}
	return string(text), err
}

func runJob(cmd *cobra.Command, opts *options, job headless.Job) (err error) {
	at, err := opts.site("")
	if err != nil {
		return err
	}
	if project, err := at.loader.Project(); err == nil && len(project.Files) > 0 && !project.Trusted {
		fmt.Fprintln(os.Stderr, "lintel: this repository's own settings are ignored until you run 'lintel trust'")
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	engine := opts.engine(at)
	defer func() { err = errors.Join(err, engine.Close()) }()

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
