package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/lintel/lintel/contracts/protocol"
	providers "github.com/lintel/lintel/modules/model/domain"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// completeValues tells the shells what the flags and the first arguments of the commands take. Whatever it does
// not name completes as a file. No value may need the network or start a program of the user's.
func (o *options) completeValues(root *cobra.Command) {
	threads, folders := o.offer(threadIDs(false)), cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	flags := map[string]cobra.CompletionFunc{
		"mode":             oneOf(protocol.Modes...),
		"sandbox":          oneOf(protocol.SandboxReadOnly, protocol.SandboxWorkspaceWrite, protocol.SandboxFullAccess),
		"ask-for-approval": oneOf(protocol.AskUntrusted, protocol.AskOnRequest, protocol.AskNever),
		"effort":           oneOf(providers.Efforts...),
		"format":           oneOf("markdown", "json"),
		"transport":        oneOf("stdio", "http", "sse"),
		"model":            o.offer(modelNames),
		"thread":           threads, "cd": folders, "add-dir": folders,
	}
	workflows, runs := o.offer(workflowNames), o.offer(workflowRunIDs)
	arguments := map[string]cobra.CompletionFunc{
		"threads unarchive": o.offer(threadIDs(true)), "login": o.offer(providerNames),
		"workflow run": orFiles(workflows), "workflow show": workflows, "workflow resume": runs, "workflow stop": runs,
	}
	for _, group := range []struct {
		values   cobra.CompletionFunc
		commands []string
	}{
		{threads, []string{"resume", "fork", "exec resume", "exec fork", "replay", "export", "threads name", "threads archive", "threads delete"}},
		{o.offer(worktreeIDs), []string{"worktree merge", "worktree remove"}},
		{o.offer(scheduleIDs), []string{"schedule pause", "schedule resume", "schedule stop", "schedule remove"}},
		{o.offer(serverNames), []string{"mcp login", "mcp logout", "mcp remove"}},
		{o.offer(pluginNames), []string{"plugin update", "plugin remove", "skills remove"}},
		{o.offer(noteNames), []string{"memory show", "memory forget"}},
	} {
		for _, path := range group.commands {
			arguments[path] = group.values
		}
	}

	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		path := strings.TrimPrefix(cmd.CommandPath(), "lintel ")
		if values := arguments[path]; values != nil {
			cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
				if len(args) > 0 {
					return nil, cobra.ShellCompDirectiveNoFileComp
				}
				return values(cmd, args, typed)
			}
		} else if cmd == root || cmd.HasSubCommands() {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if values := flags[flag.Name]; values != nil && path != "login" { // whose --model has no provider
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, values) // fails only for a flag that is absent or has one
			}
		})
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(root)
}

func oneOf[T ~string](choices ...T) cobra.CompletionFunc {
	return cobra.FixedCompletions(each(choices, func(choice T) string { return string(choice) }), cobra.ShellCompDirectiveNoFileComp)
}

func orFiles(values cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		found, _ := values(cmd, args, typed)
		return found, cobra.ShellCompDirectiveDefault
	}
}

// lister finds the values for a working folder. Each may come with a description.
type lister = func(context.Context, site) ([]cobra.Completion, error)

// offer has nowhere to report a failure, so that gives no values; the command itself will tell.
func (o *options) offer(list lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (found []string, _ cobra.ShellCompDirective) {
		if at, err := o.site(""); err == nil {
			found, _ = list(cmd.Context(), at)
		}
		found = slices.DeleteFunc(found, func(completion string) bool {
			value, _, _ := strings.Cut(completion, "\t")
			return !strings.HasPrefix(value, typed) || !plaintext.Bare(value) // not every shell quotes what it completes
		})
		return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func described(value, about string) cobra.Completion {
	return cobra.CompletionWithDesc(value, plaintext.Clip(plaintext.Words(about), 80))
}

func each[T any](items []T, value func(T) string) (values []string) {
	for _, item := range items {
		values = append(values, value(item))
	}
	return values
}
