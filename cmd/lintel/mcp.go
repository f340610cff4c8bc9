package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	configs "github.com/lintel/lintel/modules/config/adapters"
	servers "github.com/lintel/lintel/modules/mcp/adapters"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	rosters "github.com/lintel/lintel/modules/mcp/domain"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

type mcpSettings = mcp.Settings

func withMCP(a *assembly) error {
	roster := a.mcpRoster()
	roster.Client = a.thread.McpServers
	ground, entries := a.mcpGround(a.sandbox), roster.Entries()
	asks := a.set.Granular.MCPElicitations
	ground.Host, ground.Vet, ground.NoQuestions = a.host, roster.Vet, asks != nil && !*asks
	pool := servers.Open(ground, entries)
	a.kit.Handlers = append(a.kit.Handlers, pool.Handlers()...)
	if len(entries) == 0 {
		return nil
	}
	a.parts.Sources, a.parts.Redact = append(a.parts.Sources, pool.Sources()...), pool.Redact
	a.closers = append(a.closers, pool.Close)
	if a.parent == nil && !a.studying { // these start only the servers that they use
		pool.Warm()
	}
	return nil
}

func (s site) mcpGround(box sandbox.Box) servers.Ground {
	return servers.Ground{Home: s.home, Dir: s.dir, Box: box, Transport: s.transport}
}

func (s outfit) mcpRoster() rosters.Roster {
	project, _ := s.project() // one that cannot be read is not trusted, or the settings would have failed
	return rosters.Roster{
		Settings: s.set.mcpSettings, Touched: configs.Sets(project, "mcp_servers"),
		Trusted: s.trusted(), Root: project.Root, Work: s.rootOf(s.dir), Scripts: configs.Scripts,
		Plugins: s.pluginServers(), Lookup: os.LookupEnv,
	}
}

func (o *options) withConsole(cmd *cobra.Command, use func(context.Context, servers.Console) error) error {
	at, err := o.outfit("")
	if err != nil {
		return err
	}
	if project, _ := at.project(); !project.Trusted && project.Files[rosters.Manifest] != nil {
		fmt.Fprintln(os.Stderr, "This repository's .mcp.json is left out until you have run: lintel trust")
	}
	ctx, stop := untilSignal(cmd.Context())
	defer stop()
	box := sandboxes.Open(at.scope())
	console := servers.NewConsole(at.mcpGround(box), at.mcpRoster().Entries(), os.Stdout)
	return errors.Join(use(ctx, console), console.Close(), box.Close())
}

func mcpCommand(opts *options) *cobra.Command {
	var asJSON, noOpen bool
	list := &cobra.Command{
		Use: "list", Short: "Connect to each server, and show how it stands", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return opts.withConsole(cmd, func(ctx context.Context, c servers.Console) error { return c.List(ctx, asJSON) })
		},
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each server's tools")
	login := &cobra.Command{
		Use: "login NAME", Short: "Log in to a server with OAuth", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return opts.withConsole(cmd, func(ctx context.Context, c servers.Console) error { return c.Login(ctx, args[0], !noOpen) })
		},
	}
	login.Flags().BoolVar(&noOpen, "no-open", false, "print the address, and open no browser")
	logout := &cobra.Command{
		Use: "logout NAME", Short: "Forget the login to a server", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return opts.withConsole(cmd, func(_ context.Context, c servers.Console) error { return c.Logout(args[0]) })
		},
	}
	remove := &cobra.Command{
		Use: "remove NAME", Short: "Take a server out of your settings", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			home, err := stateFolder()
			if err != nil {
				return err
			}
			return servers.Remove(cmd.Context(), home, args[0])
		},
	}
	cmd := &cobra.Command{Use: "mcp", Short: "Add, list, remove and log in to MCP servers"}
	cmd.AddCommand(mcpAddCommand(), list, remove, login, logout)
	return cmd
}

func mcpAddCommand() *cobra.Command {
	var server mcp.Server
	var env, headers []string
	cmd := &cobra.Command{
		Use: "add NAME (URL | -- COMMAND...)", Short: "Add a server to your settings", Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			home, err := stateFolder()
			if err != nil {
				return err
			}
			return servers.Add(cmd.Context(), home, args[0], server, args[1:], env, headers)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&server.URL, "url", "", "the `URL` of a remote server")
	flags.StringVarP(&server.Type, "transport", "t", "", "stdio, http or sse; only sse must be named")
	flags.StringArrayVarP(&env, "env", "e", nil, "a variable for the command, as `NAME=value`")
	flags.StringArrayVarP(&headers, "header", "H", nil, "a header for each request, as `'Name: value'`")
	flags.StringVar(&server.BearerToken, "bearer-token", "", "a `token`, best as '${VARIABLE}'")
	flags.StringVar(&server.OAuth.ClientID, "client-id", "", "the `ID` of an OAuth client that you have registered")
	return cmd
}
