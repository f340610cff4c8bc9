package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	prompts "github.com/lintel/lintel/modules/prompt/adapters"
)

func (s site) promptSources() prompts.Sources {
	from := prompts.Sources{Dir: s.dir, Origin: s.origin, Home: s.home}
	if user, err := os.UserHomeDir(); err == nil {
		from.User, _ = realFolder(user) // a home that is not there holds nothing
	}
	installed, _ := s.installed() // withHooks tells the user of those that are refused
	for _, plugin := range installed {
		part := prompts.Part{Plugin: plugin.Name, Variables: plugin.Variables()}
		for _, part.Path = range plugin.Skills {
			from.SkillDirs = append(from.SkillDirs, part)
		}
		for _, part.Path = range plugin.Commands {
			from.CommandDirs = append(from.CommandDirs, part)
		}
	}
	return from
}

func (s site) commandSources() prompts.Sources {
	from := s.promptSources()
	from.Trusted = s.trusted()
	return from
}

func (o *options) promptHandlers() []protocol.Handler {
	return []protocol.Handler{
		listed(o, protocol.SkillsList, func(_ context.Context, at site) ([]protocol.Skill, error) { return at.promptSources().Skills(), nil }),
		listed(o, protocol.SlashCommandList, func(_ context.Context, at site) ([]protocol.SlashCommand, error) {
			return at.commandSources().Commands(), nil
		}),
		placed(o.site, protocol.SlashCommandExpand, func(_ context.Context, at site, typed protocol.SlashCommandExpandParams) (protocol.SlashCommandText, error) {
			text, err := at.commandSources().Expand(typed.Name, typed.Arguments)
			return protocol.SlashCommandText{Text: text}, err
		}),
	}
}

func skillsCommand(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "skills",
		Short: "List the skills that a thread here would have",
		Args:  cobra.NoArgs,
		RunE: here(opts.site, func(_ *cobra.Command, at site, _ []string) error {
			return at.promptSources().PrintSkills(os.Stdout, os.Stderr)
		}),
	}
	cmd.AddCommand(opts.installCommand("add SOURCE", "Install only the skills of a folder, git repository, archive or NAME@MARKETPLACE", true), opts.removeCommand())
	return cmd
}
