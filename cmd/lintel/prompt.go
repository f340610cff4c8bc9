package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	prompts "github.com/lintel/lintel/modules/prompt/adapters"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func (s site) promptSources() prompts.Sources {
	from := prompts.Sources{Dir: s.dir, Home: s.home}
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

func (r rig) prompt() (prompt.Compose, []tools.Tool) { return prompts.New(r.promptSources()) }

func (o *options) promptHandlers() []protocol.Handler {
	return []protocol.Handler{protocol.Handle(protocol.SkillsList, func(_ context.Context, place protocol.Place) (page protocol.Page[protocol.Skill], err error) {
		at, err := o.site(place.Cwd)
		if err == nil {
			page.Data = at.promptSources().Skills()
		}
		return page, err
	})}
}

func skillsCommand(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "skills",
		Short: "List the skills that a thread here would have",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			at, err := opts.site("")
			if err != nil {
				return err
			}
			return at.promptSources().PrintSkills(os.Stdout, os.Stderr)
		},
	}
	cmd.AddCommand(opts.installCommand("add SOURCE", "Install only the skills of a folder, git repository, archive or NAME@MARKETPLACE", true), opts.removeCommand())
	return cmd
}
