package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	stores "github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

func (s site) store() storage.Store { return stores.New(s.home) }

func (s site) threadConsole() stores.Console {
	return stores.Console{Store: s.store(), Out: os.Stdout, Hints: os.Stderr, Terminal: term.IsTerminal(int(os.Stdout.Fd()))}
}

// onThread makes a command whose first argument is a thread's id, or a unique start or end of it.
func (o *options) onThread(use, short string, count cobra.PositionalArgs, run func(c stores.Console, id string, rest []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: count, RunE: here(o.site, func(_ *cobra.Command, at site, args []string) error {
		id, err := stores.Resolve(at.home, args[0])
		if err != nil {
			return err
		}
		return run(at.threadConsole(), id, args[1:])
	})}
}

func threadsCommand(opts *options) *cobra.Command {
	var params protocol.ThreadListParams
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "threads",
		Short: "List, search, name, archive and delete threads",
		Args:  cobra.NoArgs,
		RunE: here(opts.site, func(cmd *cobra.Command, at site, _ []string) error {
			if !all {
				params.Cwd = at.dir
			}
			return at.threadConsole().List(cmd.Context(), params, asJSON)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&params.SearchTerm, "search", "", "keep the threads whose name or text has all these `words`")
	flags.BoolVar(&all, "all", false, "list the threads of every folder")
	flags.BoolVar(&params.Archived, "archived", false, "list the archived threads")
	flags.BoolVar(&asJSON, "json", false, "print the page as JSON")
	flags.IntVar(&params.Limit, "limit", 0, "list at most this `number` (default 25)")
	flags.StringVar(&params.Cursor, "cursor", "", "go on from an earlier page's `cursor`")
	cmd.AddCommand(
		opts.onThread("name ID NAME", "Name a thread", cobra.MinimumNArgs(2), func(c stores.Console, id string, words []string) error {
			return c.Name(id, strings.Join(words, " "))
		}),
		opts.onThread("archive ID", "Take a thread out of the list", cobra.ExactArgs(1), func(c stores.Console, id string, _ []string) error {
			return c.Archive(id, true)
		}),
		opts.onThread("unarchive ID", "Put a thread back in the list", cobra.ExactArgs(1), func(c stores.Console, id string, _ []string) error {
			return c.Archive(id, false)
		}),
		opts.onThread("delete ID", "Delete a thread for good", cobra.ExactArgs(1), func(c stores.Console, id string, _ []string) error {
			return c.Store.Delete(id)
		}),
	)
	return cmd
}

func replayCommand(opts *options) *cobra.Command {
	var request int
	var cmd *cobra.Command
	cmd = opts.onThread("replay ID", "Show a thread's model calls, tool calls and decisions", cobra.ExactArgs(1), func(c stores.Console, id string, _ []string) error {
		if cmd.Flags().Changed("request") {
			return c.Request(id, request, opts.requestEncoder(cmd.Context()))
		}
		return c.Replay(id)
	})
	cmd.Flags().IntVar(&request, "request", 0, "print the exact request of model call `N`")
	return cmd
}

// requestEncoder uses the settings of the thread's folder, or of this one if that is gone.
func (o *options) requestEncoder(ctx context.Context) stores.Encode {
	return func(header storage.Header, history []*protocol.Message, step storage.Step) ([]byte, error) {
		at, err := o.site(header.Thread.Cwd)
		if err != nil {
			if at, err = o.site(""); err != nil {
				return nil, err
			}
		}
		found, err := at.outfit()
		if err != nil {
			return nil, err
		}
		llm, err := found.modelDirectory().Open(ctx, step.Model)
		if err != nil {
			return nil, err
		}
		defer llm.Close()
		return llm.Encode(model.Request{
			ThreadID: header.Thread.ID, System: header.System, Tools: header.Tools, History: history,
			Effort: step.Effort, OutputSchema: step.OutputSchema, NoCalls: step.NoCalls, MaxOutput: step.MaxOutput,
		})
	}
}

func exportCommand(opts *options) *cobra.Command {
	var format string
	cmd := opts.onThread("export ID", "Print a thread's conversation", cobra.ExactArgs(1), func(c stores.Console, id string, _ []string) error {
		return c.Export(id, format)
	})
	cmd.Flags().StringVar(&format, "format", "markdown", "print markdown or json")
	return cmd
}
