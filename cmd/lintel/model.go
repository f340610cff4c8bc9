package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	models "github.com/lintel/lintel/modules/model/adapters"
	providers "github.com/lintel/lintel/modules/model/domain"
)

func (s outfit) modelDirectory() models.Directory {
	s.set.LocalServers = cmp.Or(s.set.LocalServers, providers.UsualServers)
	return models.Directory{Settings: s.set.modelSettings, Home: s.home, Getenv: os.Getenv, Transport: s.transport}
}

func (o *options) modelHandlers() []protocol.Handler {
	return []protocol.Handler{
		placed(o.outfit, protocol.ModelList, func(ctx context.Context, at outfit, _ protocol.Place) (protocol.Page[protocol.Model], error) {
			return at.modelDirectory().Models(ctx)
		}),
		placed(o.outfit, protocol.ProviderList, func(ctx context.Context, at outfit, _ protocol.Place) (protocol.Providers, error) {
			return at.modelDirectory().Providers(ctx)
		}),
		placed(o.outfit, protocol.ProviderSet, func(ctx context.Context, at outfit, p protocol.ProviderSetParams) (protocol.Providers, error) {
			return at.modelDirectory().SetUp(ctx, p)
		}),
		placed(o.outfit, protocol.ModelLocalStart, func(ctx context.Context, at outfit, p protocol.LocalStartParams) (protocol.LocalModel, error) {
			return at.modelDirectory().StartLocal(ctx, at.dir, p.Source)
		}),
	}
}

func loginCommand(opts *options) *cobra.Command {
	var params protocol.ProviderSetParams
	var remove bool
	cmd := &cobra.Command{
		Use:   "login [PROVIDER]",
		Short: "Store a provider's key, typed without echo or read from standard input",
		Args:  cobra.MaximumNArgs(1),
		RunE: here(opts.outfit, func(cmd *cobra.Command, at outfit, args []string) error {
			if len(args) > 0 {
				params.Provider = args[0]
			} else if remove {
				return protocol.Errorf(protocol.CodeInvalid, "name the provider, as in: lintel login --remove openai")
			}
			if remove {
				return at.modelDirectory().Remove(params.Provider)
			}
			return at.modelDirectory().Login(cmd.Context(), params, os.Stdin, os.Stderr)
		}),
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "forget what is stored of the provider")
	cmd.Flags().StringVar(&params.BaseURL, "base-url", "", "the `URL` of a provider that is no preset")
	cmd.Flags().StringVar(&params.Model, "model", "", "make the provider's model of this `name` the default")
	return cmd
}

func modelsCommand(opts *options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "models",
		Short: "List the models that are ready for use",
		Args:  cobra.NoArgs,
		RunE: here(opts.outfit, func(cmd *cobra.Command, at outfit, _ []string) error {
			return at.modelDirectory().PrintModels(cmd.Context(), os.Stdout)
		}),
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "start FILE.gguf|OWNER/REPOSITORY",
		Short: "Start llama-server with a model, and make that the default",
		Args:  cobra.ExactArgs(1),
		RunE: here(opts.outfit, func(cmd *cobra.Command, at outfit, args []string) error {
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			local, err := at.modelDirectory().StartLocal(ctx, at.dir, args[0])
			if err == nil {
				fmt.Printf("%s is ready, with a window of %d tokens. Its server is process %d.\n", local.Model.Name, local.Model.ContextWindow, local.PID)
			}
			return err
		}),
	})
	return cmd
}
