package main

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	bundles "github.com/lintel/lintel/modules/plugins/adapters"
	prompts "github.com/lintel/lintel/modules/prompt/adapters"
)

func (s site) plugins() bundles.Store { return bundles.Store{Home: s.home} }

// pluginServers maps the name of each plugin that has MCP servers to JSON of the form {"mcpServers": {...}}.
func (s site) pluginServers() map[string][]byte {
	servers := map[string][]byte{}
	installed, _ := s.plugins().Load() // withHooks tells the user of those that are refused
	for _, plugin := range installed {
		if plugin.Servers != nil {
			servers[plugin.Name] = plugin.Servers
		}
	}
	return servers
}

// pluginRoleDirs lists the plugins' folders of agent roles.
func (s site) pluginRoleDirs() (dirs []string) {
	installed, _ := s.plugins().Load() // withHooks tells the user of those that are refused
	for _, plugin := range installed {
		dirs = append(dirs, plugin.Roles...)
	}
	return dirs
}

func (o *options) commandSources(place protocol.Place) (prompts.Sources, error) {
	at, err := o.site(place.Cwd)
	if err != nil {
		return prompts.Sources{}, err
	}
	from := at.promptSources()
	if project, err := at.loader.Project(); err == nil && project.Trusted { // one that cannot be read cannot be trusted
		from.Trusted = project.Files
	}
	return from, nil
}

func (o *options) pluginHandlers() []protocol.Handler {
	return []protocol.Handler{
		protocol.Handle(protocol.SlashCommandList, func(_ context.Context, place protocol.Place) (page protocol.Page[protocol.SlashCommand], err error) {
			from, err := o.commandSources(place)
			if err == nil {
				page.Data = from.Commands()
			}
			return page, err
		}),
		protocol.Handle(protocol.SlashCommandExpand, func(_ context.Context, typed protocol.SlashCommandExpandParams) (result protocol.SlashCommandText, err error) {
			from, err := o.commandSources(typed.Place)
			if err == nil {
				result.Text, err = from.Expand(typed.Name, typed.Arguments)
			}
			return result, err
		}),
	}
}
