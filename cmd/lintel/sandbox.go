package main

import (
	"context"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

func (s site) scope(set settings) sandbox.Scope {
	return sandbox.Scope{Workspace: s.dir, Home: s.home, Secrets: s.providerKeys(set), Settings: set.sandboxSettings}
}

func (r rig) box(permit func(context.Context, string, int) error) sandbox.Box {
	scope := r.scope(r.set)
	scope.ThreadID, scope.AddDirs = r.thread.ID, r.thread.AddDirs
	scope.Only, scope.Except = r.bounds.Module.Roots, r.bounds.Module.Nested
	rules := sync.OnceValues(r.judge)
	scope.Permit = func(ctx context.Context, host string, port int) error {
		// In yolo mode, nothing but a rule objects to a host.
		if judge, err := rules(); err == nil && ctx.Value(sandbox.Allowed{}) != nil &&
			judge.Decide(protocol.Setup{Mode: protocol.ModeYolo}, permission.Action{Host: host, Port: port}).Verdict == permission.Allow {
			return nil
		}
		return permit(ctx, host, port)
	}
	return sandboxes.Open(scope)
}

// audited puts every request of a transport on the record of what left the machine.
func (s site) audited(why string, base http.RoundTripper) http.RoundTripper {
	return sandboxes.Audited(s.home, why, base)
}

func sandboxCommand(opts *options) *cobra.Command {
	var readOnly bool
	cmd := &cobra.Command{
		Use:   "sandbox [--read-only] -- COMMAND...",
		Short: "Run a command as the model would, and exit with its code",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			at, err := opts.site("")
			if err != nil {
				return err
			}
			set, err := at.settings()
			if err != nil {
				return err
			}
			command := sandbox.Command{Argv: args, Level: protocol.SandboxWorkspaceWrite, Input: os.Stdin, Output: os.Stdout, Stderr: os.Stderr}
			if readOnly {
				command.Level = protocol.SandboxReadOnly
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			code, err := sandboxes.Try(ctx, at.scope(set), command)
			if err == nil && code != 0 {
				return exit(code)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&readOnly, "read-only", false, "allow no writes to the workspace")
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func doctorCommand(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings and the model, and show what the sandbox enforces here",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			at, err := opts.site("")
			if err != nil {
				return err
			}
			set, err := at.settings()
			checks := []sandboxes.Check{{Subject: "settings", Detail: "loaded; the mode is " + string(set.Mode), Err: err}}
			if err == nil {
				chosen := sandboxes.Check{Subject: "model"}
				llm, err := at.models(set)(cmd.Context(), "")
				if chosen.Err = err; err == nil {
					chosen.Detail = llm.Info().Name
				}
				checks = append(checks, chosen)
			}
			probe, err := os.MkdirTemp(at.home, "doctor")
			if err == nil {
				err = os.Remove(probe)
			}
			checks = append(checks, sandboxes.Check{Subject: "state", Detail: at.home + " is writable", Err: err})
			if !sandboxes.Doctor(os.Stdout, at.scope(set), checks...) {
				return exitFailed
			}
			return nil
		},
	}
}

func auditCommand(*options) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List what has left this machine through Lintel or its proxy",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			home, err := stateFolder()
			if err != nil {
				return err
			}
			return sandboxes.PrintAudit(os.Stdout, os.Stderr, home, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON lines")
	return cmd
}
