package main

import (
	"context"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	printer "github.com/lintel/lintel/modules/headless/adapters"
	bundles "github.com/lintel/lintel/modules/plugins/adapters"
	plugins "github.com/lintel/lintel/modules/plugins/contract"
	pins "github.com/lintel/lintel/modules/plugins/domain"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	quarters "github.com/lintel/lintel/modules/subagent/adapters"
)

func (s site) plugins() bundles.Store { return bundles.Store{Home: s.home} }

// pluginServers maps the name of each plugin that has MCP servers to JSON of the form {"mcpServers": {...}}.
func (s site) pluginServers() map[string][]byte {
	servers := map[string][]byte{}
	installed, _ := s.installed() // withHooks tells the user of those that are refused
	for _, plugin := range installed {
		if plugin.Servers != nil {
			servers[plugin.Name] = plugin.Servers
		}
	}
	return servers
}

// pluginRoleDirs lists the plugins' folders of agent roles.
func (s site) pluginRoleDirs() (dirs []quarters.Shelf) {
	installed, _ := s.installed() // withHooks tells the user of those that are refused
	for _, plugin := range installed {
		for _, dir := range plugin.Roles {
			dirs = append(dirs, quarters.Shelf{Dir: dir, Plugin: plugin.Name, Variables: plugin.Variables()})
		}
	}
	return dirs
}

// onPlugins makes a command that works on the installed plugins. One that asks takes --yes.
func (o *options) onPlugins(use, short string, args cobra.PositionalArgs, asks bool, run func(context.Context, bundles.Installer, []string) error) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{Use: use, Short: short, Args: args, RunE: here(o.site, func(cmd *cobra.Command, at site, args []string) error {
		ctx, stop := untilSignal(cmd.Context())
		defer stop()
		return run(ctx, bundles.Installer{
			Store: at.plugins(), Dir: at.dir, Out: os.Stdout, Ask: printer.Confirm(os.Stdin, os.Stdout, yes),
			Audited: func(base http.RoundTripper) http.RoundTripper {
				return sandboxes.Audited(at.home, "plugin download", base)
			},
			Hooks: func(plugin plugins.Plugin) (lines, faults []string) {
				all, faults := pluginHooks(plugin)
				for _, hook := range all {
					lines = append(lines, hook.Describe())
				}
				return lines, faults
			},
		}, args)
	})}
	if asks {
		cmd.Flags().BoolVarP(&yes, "yes", "y", false, "accept what is shown without asking")
	}
	return cmd
}

func (o *options) installCommand(use, short string, skillsOnly bool) *cobra.Command {
	var from pins.Source
	arity := cobra.MaximumNArgs(1)
	if skillsOnly {
		arity = cobra.ExactArgs(1)
	}
	cmd := o.onPlugins(use, short, arity, true, func(ctx context.Context, in bundles.Installer, args []string) error {
		if len(args) == 0 {
			return in.Restore(ctx)
		}
		from.Location = args[0]
		return in.Install(ctx, from, skillsOnly)
	})
	cmd.Flags().StringVar(&from.Ref, "ref", "", "the `branch`, tag or commit of a git repository")
	cmd.Flags().StringVar(&from.Path, "path", "", "the `folder` inside the source")
	cmd.Flags().StringVar(&from.SHA256, "sha256", "", "the `checksum` of an archive")
	return cmd
}

func (o *options) removeCommand() *cobra.Command {
	cmd := o.onPlugins("remove NAME", "Remove what was installed under a name", cobra.ExactArgs(1), false,
		func(_ context.Context, in bundles.Installer, args []string) error { return in.Remove(args[0]) })
	cmd.Aliases = []string{"uninstall"}
	return cmd
}

func pluginCommand(o *options) *cobra.Command {
	list := func(_ context.Context, in bundles.Installer, _ []string) error { return in.List() }
	markets := func(ctx context.Context, in bundles.Installer, args []string) error {
		return in.ListMarketplaces(ctx, args)
	}
	market := o.onPlugins("marketplace", "Keep marketplaces under their names", cobra.NoArgs, false, markets)
	market.AddCommand(
		o.onPlugins("add SOURCE", "Remember a marketplace", cobra.ExactArgs(1), false,
			func(ctx context.Context, in bundles.Installer, args []string) error {
				return in.AddMarketplace(ctx, args[0])
			}),
		o.onPlugins("list [MARKETPLACE]", "List the marketplaces, or the plugins of one", cobra.MaximumNArgs(1), false, markets),
		o.onPlugins("remove NAME", "Forget a marketplace; its plugins stay", cobra.ExactArgs(1), false,
			func(_ context.Context, in bundles.Installer, args []string) error {
				return in.RemoveMarketplace(args[0])
			}),
	)
	cmd := o.onPlugins("plugin", "Install bundles of skills, commands, roles, hooks and MCP servers", cobra.NoArgs, false, list)
	cmd.Aliases = []string{"plugins"}
	cmd.AddCommand(
		o.installCommand("install [SOURCE]", "Install from a folder, git repository, archive or NAME@MARKETPLACE, or else what the lock file pins", false),
		o.onPlugins("list", "List the plugins, and check each against the lock file", cobra.NoArgs, false, list),
		o.onPlugins("update [NAME]...", "Fetch plugins again, and show what has changed", cobra.ArbitraryArgs, true,
			func(ctx context.Context, in bundles.Installer, args []string) error { return in.Update(ctx, args) }),
		o.removeCommand(), market,
	)
	return cmd
}
