package main

import (
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	configs "github.com/lintel/lintel/modules/config/adapters"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	toolbox "github.com/lintel/lintel/modules/tools/app"
)

func (s outfit) scope() sandbox.Scope {
	return sandbox.Scope{Workspace: s.dir, Home: s.home, Secrets: s.modelDirectory().Keys(), Settings: s.set.sandboxSettings}
}

func (r rig) box(judge permission.Judge) sandbox.Box {
	scope := r.scope()
	scope.ThreadID, scope.AddDirs = r.thread.ID, r.thread.AddDirs
	scope.Only, scope.Except = r.bounds.Module.Roots, r.bounds.Module.Nested
	scope.Permit = toolbox.Permit(judge, r.host, r.current)
	return sandboxes.Open(scope)
}

// transport puts every request on the record of what left the machine.
func (s site) transport(why string) http.RoundTripper {
	return sandboxes.Audited(s.home, why, http.DefaultTransport)
}

func sandboxCommand(opts *options) *cobra.Command {
	var readOnly bool
	cmd := &cobra.Command{
		Use:   "sandbox [--read-only] -- COMMAND...",
		Short: "Run a command as the model would, and exit with its code",
		Args:  cobra.MinimumNArgs(1),
		RunE: here(opts.outfit, func(cmd *cobra.Command, at outfit, args []string) error {
			command := sandbox.Command{Argv: args, Level: protocol.SandboxWorkspaceWrite, Input: os.Stdin, Output: os.Stdout, Stderr: os.Stderr}
			if readOnly || at.set.Sandbox == protocol.SandboxReadOnly || at.set.Mode == protocol.ModePlan {
				command.Level = protocol.SandboxReadOnly
			}
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			code, err := sandboxes.Try(ctx, at.scope(), command)
			if err == nil && code != 0 {
				return exit(code)
			}
			return err
		}),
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
		RunE: here(opts.site, func(cmd *cobra.Command, folder site, _ []string) error {
			at, err := folder.outfit()
			checks := []sandboxes.Check{{Subject: "settings", Detail: "loaded; the mode is " + string(at.set.Mode), Err: err}}
			if err == nil {
				name, err := at.modelDirectory().Name(cmd.Context(), "")
				checks = append(checks, sandboxes.Check{Subject: "model", Detail: name, Err: err})
			}
			checks = append(checks, sandboxes.Check{Subject: "state", Detail: at.home + " is writable", Err: configs.CheckHome(at.home)})
			if !sandboxes.Doctor(os.Stdout, at.scope(), checks...) {
				return exitFailed
			}
			return nil
		}),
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
