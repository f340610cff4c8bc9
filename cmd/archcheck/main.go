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
	"github.com/lintel/lintel/tools/archcheck/adapters"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

const about = `archcheck checks a Go repository against the nearest architecture-policy.yaml:

  version: 1
  modules:
    - id: orders
      roots: [orders]
      managed: true
      requires: [billing]
      publicEntrypoints: [orders/contract]
      layers: {domain: domain, app: app, adapters: adapters}
      layerOrder: [domain, app, adapters]
    - {id: billing, roots: [billing], managed: true}
    - {id: cmd, roots: [cmd], managed: true, compositionRoot: true}
  global: {maxFileLines: 400, maxPublicMethods: 12}

Exit codes: 0 passed; 1 failed, or violations found; 2 wrong use or a bad policy or baseline.

Rules:`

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
			fmt.Fprintln(os.Stderr, "archcheck:", domain.Printable(line))
		}
	}
	var refusal *protocol.Error
	if !started || errors.As(err, &refusal) && refusal.Code == protocol.CodeInvalid {
		return 2
	}
	return 1
}

func newRoot(commands *adapters.Commands) *cobra.Command {
	var format string
	runCheck := func(cmd *cobra.Command, _ []string) error { return commands.Check(cmd.Context(), format) }
	root := &cobra.Command{Use: "archcheck", Long: about, Args: cobra.NoArgs, RunE: runCheck, SilenceErrors: true, SilenceUsage: true}
	for _, rule := range domain.Rules() {
		root.Long += "\n  " + rule.ID + "\n      " + rule.Help
	}
	check := &cobra.Command{Use: "check", Short: "Check the repository (the default)", Args: cobra.NoArgs, RunE: runCheck}
	for _, cmd := range []*cobra.Command{root, check} {
		cmd.Flags().StringVar(&format, "format", "text", "text or json")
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
	root.AddCommand(check, baseline)
	return root
}
