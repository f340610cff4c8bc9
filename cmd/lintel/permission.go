package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	permissions "github.com/lintel/lintel/modules/permission/adapters"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	workspaces "github.com/lintel/lintel/modules/workspace/adapters"
)

func (s outfit) judge(addDirs ...string) (permission.Judge, error) {
	project, err := s.admitted()
	if err != nil {
		return nil, err
	}
	from := permissions.Sources{
		Settings: s.set.permissionSettings, Home: s.home, Workspace: s.dir, AddDirs: addDirs, WritableRoots: sandboxes.WritableRoots(s.scope()),
		Project: project.Root, Trusted: s.trusted(), Walk: workspaces.Repeated(), MaxUndone: checkpoint.MaxFileSize,
	}
	return permissions.Open(from), nil
}

func execpolicyCommand(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "execpolicy",
		Short: "Try command rules, and see why a command is allowed or asked",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(execpolicyCheckCommand(), execpolicyExplainCommand(opts))
	return cmd
}

func execpolicyCheckCommand() *cobra.Command {
	var check permissions.Check
	cmd := &cobra.Command{
		Use:   "check -r FILE ARGV...",
		Short: "Print, as JSON, the rules of some files that match a program and its arguments",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, argv []string) error {
			if len(check.Files) == 0 {
				return protocol.Errorf(protocol.CodeInvalid, "name a rule file with -r, before the command")
			}
			return check.Run(cmd.OutOrStdout(), argv)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringArrayVarP(&check.Files, "rules", "r", nil, "read this rule `file` (repeatable)")
	flags.BoolVar(&check.Pretty, "pretty", false, "indent the JSON")
	flags.BoolVar(&check.Resolve, "resolve-host-executables", false, "match an absolute program by its name too")
	return cmd
}

func execpolicyExplainCommand(opts *options) *cobra.Command {
	var asked protocol.Setup
	var escalated bool
	cmd := &cobra.Command{
		Use:   "explain 'SHELL TEXT'",
		Short: "Say whether a command would be allowed, asked or refused here, and why, without running it",
		Args:  cobra.MinimumNArgs(1),
		RunE: here(opts.outfit, func(cmd *cobra.Command, at outfit, text []string) error {
			judge, err := at.judge()
			if err != nil {
				return err
			}
			action := permission.Action{Command: strings.Join(text, " ")}
			if escalated {
				action.Beyond = "the model asks to leave the sandbox"
			}
			box := sandboxes.Open(at.scope())
			defer box.Close()
			if err := box.Confines(); err != nil {
				action.Unconfined = err.Error()
			}
			return permissions.Explain(cmd.OutOrStdout(), judge.Decide(protocol.Amend(at.set.setup(), asked), action))
		}),
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.Func("mode", "judge in this `mode`", func(text string) error { return asked.Mode.UnmarshalText([]byte(text)) })
	flags.BoolVar(&escalated, "escalated", false, "judge it as a request to leave the sandbox")
	return cmd
}
