// Command archcheck checks a Go repository against its architecture policy.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	version "github.com/lintel/lintel/modules/version/contract"
	"github.com/lintel/lintel/tools/archcheck/adapters"
)

const about = `archcheck checks a Go repository against the nearest architecture-policy.yaml.
Begin with "archcheck init", which infers one from the code.

Exit codes: 0 passed; 1 failed, or violations found; 2 wrong use or a bad policy or baseline.`

func main() { os.Exit(run()) }

func run() int {
	commands := adapters.Commands{Open: adapters.Open, Out: os.Stdout}
	if dir, err := os.UserCacheDir(); err == nil {
		commands.Open = adapters.Cached(filepath.Join(dir, "archcheck"))
	}
	started := false
	root := newRoot(&commands)
	root.PersistentPreRunE = func(*cobra.Command, []string) (err error) {
		started = true
		commands.Dir, err = os.Getwd()
		return err
	}
	err := root.Execute()
	if err == nil {
		return 0
	}
	if !errors.Is(err, adapters.ErrFindings) {
		for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
			fmt.Fprintln(os.Stderr, "archcheck:", plaintext.InertLine(line))
		}
	}
	var refusal *protocol.Error
	if !started || errors.As(err, &refusal) && refusal.Code == protocol.CodeInvalid {
		return 2
	}
	return 1
}

func newRoot(commands *adapters.Commands) *cobra.Command {
	var options adapters.CheckOptions
	runCheck := func(cmd *cobra.Command, _ []string) error { return commands.Check(cmd.Context(), options) }
	root := &cobra.Command{Use: "archcheck", Long: about, Version: version.Running().String(), Args: cobra.NoArgs, RunE: runCheck, SilenceErrors: true, SilenceUsage: true}
	check := &cobra.Command{Use: "check", Short: "Check the repository (the default)", Args: cobra.NoArgs, RunE: runCheck}
	for _, cmd := range []*cobra.Command{root, check} {
		formatFlag(cmd, &options.Format, "text", "json", "sarif", "github")
		cmd.Flags().StringVar(&options.Base, "base", "", "also fail if the policy or the baseline has been loosened since `REF`")
		cmd.Flags().BoolVar(&options.Changed, "changed", false, "report only on what has changed since --base, or since HEAD")
	}
	baseline := &cobra.Command{
		Use: "baseline", Short: "Change the list of accepted violations", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return &protocol.Error{Code: protocol.CodeInvalid, Message: `say "baseline update" or "baseline prune"`}
		},
	}
	baseline.AddCommand(&cobra.Command{
		Use: "update", Short: "Accept every present violation", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if ci := strings.ToLower(os.Getenv("CI")); ci != "" && ci != "false" && ci != "0" {
				return &protocol.Error{Code: protocol.CodeInvalid, Message: "baseline update does not run where CI is set, as it would accept anything; run it yourself and commit the result"}
			}
			return commands.Update(cmd.Context())
		},
	}, &cobra.Command{
		Use: "prune", Short: "Remove mended entries and lower ceilings", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return commands.Prune(cmd.Context()) },
	})
	root.AddCommand(check, baseline, &cobra.Command{
		Use: "init", Short: "Infer a policy and a baseline from the code in this folder", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return commands.Init(cmd.Context()) },
	})
	root.AddCommand(views(commands)...)
	return root
}

// views are the commands that only tell.
func views(commands *adapters.Commands) []*cobra.Command {
	var budget int
	var drawing adapters.GraphOptions
	var reportFormat string
	modules := func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 || strings.ContainsAny(typed, `./\`) {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return commands.ModuleIDs(cmd.Context()), cobra.ShellCompDirectiveNoFileComp
	}
	context := &cobra.Command{
		Use: "context MODULE", Short: "Tell what to know before editing a module, named by its id or a path in it", Args: cobra.ExactArgs(1),
		ValidArgsFunction: modules,
		RunE:              func(cmd *cobra.Command, args []string) error { return commands.Context(cmd.Context(), args[0], budget) },
	}
	context.Flags().IntVar(&budget, "budget", 6000, "the most bytes to print")
	graph := &cobra.Command{
		Use: "graph", Short: "Draw the modules and their real dependencies", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return commands.Graph(cmd.Context(), drawing) },
	}
	formatFlag(graph, &drawing.Format, "mermaid", "dot")
	graph.Flags().StringSliceVar(&drawing.Omit, "omit", nil, "leave out these `modules`, with commas between them")
	graph.Flags().BoolVar(&drawing.Reduce, "reduce", false, "leave out each arrow that a longer path implies")
	_ = graph.RegisterFlagCompletionFunc("omit", modules) // fails only for a flag that is absent or has one
	report := &cobra.Command{
		Use: "report", Short: "Show the graph, the violations and the room under each cap", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return commands.Report(cmd.Context(), reportFormat) },
	}
	formatFlag(report, &reportFormat, "markdown", "html", "json")
	return []*cobra.Command{context, graph, report, {
		Use: "explain [RULE]", Short: "Explain a rule, or list them all", Args: cobra.MaximumNArgs(1), ValidArgs: adapters.RuleIDs(),
		RunE: func(_ *cobra.Command, args []string) error { return commands.Explain(args...) },
	}}
}

// formatFlag declares --format, whose default is the first of the formats.
func formatFlag(cmd *cobra.Command, chosen *string, formats ...string) {
	last := len(formats) - 1
	cmd.Flags().StringVar(chosen, "format", formats[0], strings.Join(formats[:last], ", ")+" or "+formats[last])
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // as above
}
