package main

import (
	"context"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	compaction "github.com/lintel/lintel/modules/compact/app"
	configs "github.com/lintel/lintel/modules/config/adapters"
	hookshell "github.com/lintel/lintel/modules/hooks/adapters"
	hooking "github.com/lintel/lintel/modules/hooks/app"
	hooks "github.com/lintel/lintel/modules/hooks/contract"
	hookrules "github.com/lintel/lintel/modules/hooks/domain"
	plugins "github.com/lintel/lintel/modules/plugins/contract"
)

type hookSettings = hooks.Settings

func pluginHooks(plugin plugins.Plugin) (all []hookrules.Hook, faults []string) {
	for _, text := range plugin.Hooks {
		some, bad := hookrules.FromPlugin(text, hookrules.Origin{Plugin: plugin.Name, Data: plugin.Data, Env: plugin.Environment()})
		all, faults = append(all, some...), append(faults, bad...)
	}
	return all, faults
}

// hooks lists the plugins' hooks and then those of the settings, so that the user's own see the final input.
func (s outfit) hooks() (all []hookrules.Hook, warnings []string, err error) {
	installed, refused := s.installed()
	if refused != nil {
		warnings = []string{refused.Error()}
	}
	for _, plugin := range installed {
		some, _ := pluginHooks(plugin) // the user saw the others when installing it
		all = append(all, some...)
	}
	own, err := hookrules.FromSettings(s.set.Hooks)
	return append(all, own...), warnings, err
}

func withHooks(a *assembly) error {
	// A subagent's prompts are not the user's, and it must not take an edited script for the accepted one.
	if a.parent != nil {
		a.parts.Hook = a.parent.parts.Hook
		return nil
	}
	all, warnings, err := a.hooks()
	if err != nil || len(all)+len(warnings) == 0 {
		return err
	}
	project, err := a.project()
	if err != nil {
		return err
	}
	user, _ := os.UserHomeDir() // without a home, no tool reads ~ either
	runner := hooking.New(hooking.Parts{
		Hooks: all, Warnings: warnings, Thread: a.thread, Root: project.Root, Home: user,
		Host: a.host, Redact: a.parts.Redact, Connect: a.connect,
		Execute: hookshell.Shell{Box: a.sandbox, Root: project.Root, Withheld: a.modelDirectory().Keys()}.Execute,
		Scripts: configs.Scripts, Folder: a.rootOf,
		Transcript: sync.OnceValue(func() string {
			thread, _ := a.store().Read(a.thread.ID, false) // an ephemeral thread has no log
			return thread.Path
		}),
	})
	a.parts.Hook = runner.Tool
	if !a.studying {
		runner.Fit(&a.kit, a.parts.Gate)
		a.kit.Compactor = compaction.WithPostscript(a.kit.Compactor, func(ctx context.Context) []*protocol.Message {
			return runner.Summarised(ctx, a.current())
		})
	}
	return nil
}

func hooksCommand(opts *options) *cobra.Command {
	return &cobra.Command{
		Use:   "hooks",
		Short: "List the hooks that a thread here would run",
		Args:  cobra.NoArgs,
		RunE: here(opts.outfit, func(_ *cobra.Command, at outfit, _ []string) error {
			all, warnings, err := at.hooks()
			if err != nil {
				return err
			}
			project, err := at.project()
			hookshell.Print(os.Stdout, os.Stderr, all, warnings, configs.Withheld(project, "hooks"))
			return err
		}),
	}
}
