package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	models "github.com/lintel/lintel/modules/model/adapters"
	model "github.com/lintel/lintel/modules/model/contract"
	providers "github.com/lintel/lintel/modules/model/domain"
)

func (s site) modelDirectory(set settings) models.Directory {
	set.LocalServers = cmp.Or(set.LocalServers, providers.UsualServers)
	return models.Directory{Settings: set.modelSettings, Home: s.home, Getenv: os.Getenv, Transport: func(why string) http.RoundTripper {
		return s.audited(why, http.DefaultTransport)
	}}
}

func (s site) models(set settings) model.Open { return s.modelDirectory(set).Open }

// providerKeys are the values that no command or tool result may hold.
func (s site) providerKeys(set settings) []string { return s.modelDirectory(set).Keys() }

// withModels calls use with the models of a working folder, and that folder's path.
func withModels[R any](o *options, cwd string, use func(models.Directory, string) (R, error)) (none R, err error) {
	at, err := o.site(cwd)
	if err != nil {
		return none, err
	}
	set, err := at.settings()
	if err != nil {
		return none, err
	}
	return use(at.modelDirectory(set), at.dir)
}

func (o *options) modelHandlers() []protocol.Handler {
	return []protocol.Handler{
		protocol.Handle(protocol.ModelList, func(ctx context.Context, p protocol.Place) (protocol.Page[protocol.Model], error) {
			return withModels(o, p.Cwd, func(d models.Directory, _ string) (protocol.Page[protocol.Model], error) { return d.Models(ctx) })
		}),
		protocol.Handle(protocol.ProviderList, func(ctx context.Context, p protocol.Place) (protocol.Providers, error) {
			return withModels(o, p.Cwd, func(d models.Directory, _ string) (protocol.Providers, error) { return d.Providers(ctx) })
		}),
		protocol.Handle(protocol.ProviderSet, func(ctx context.Context, p protocol.ProviderSetParams) (protocol.Providers, error) {
			return withModels(o, p.Cwd, func(d models.Directory, _ string) (protocol.Providers, error) {
				if err := d.Set(ctx, p); err != nil {
					return protocol.Providers{}, err
				}
				return d.Providers(ctx)
			})
		}),
		protocol.Handle(protocol.ModelLocalStart, o.startLocalModel),
	}
}

func (o *options) startLocalModel(ctx context.Context, p protocol.LocalStartParams) (protocol.LocalModel, error) {
	return withModels(o, p.Cwd, func(d models.Directory, dir string) (protocol.LocalModel, error) {
		return d.StartLocal(ctx, dir, p.Source)
	})
}

func loginCommand(opts *options) *cobra.Command {
	var params protocol.ProviderSetParams
	var remove bool
	cmd := &cobra.Command{
		Use:   "login [PROVIDER]",
		Short: "Store a provider's key, typed without echo or read from standard input",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				params.Provider = args[0]
			} else if remove {
				return protocol.Errorf(protocol.CodeInvalid, "name the provider, as in: lintel login --remove openai")
			}
			_, err := withModels(opts, "", func(d models.Directory, _ string) (any, error) {
				if remove {
					return nil, d.Remove(params.Provider)
				}
				return nil, d.Login(cmd.Context(), params, os.Stdin, os.Stderr)
			})
			return err
		},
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := withModels(opts, "", func(d models.Directory, _ string) (any, error) { return nil, d.PrintModels(cmd.Context(), os.Stdout) })
			return err
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "start FILE.gguf|OWNER/REPOSITORY",
		Short: "Start llama-server with a model, and make that the default",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
			defer stop()
			local, err := opts.startLocalModel(ctx, protocol.LocalStartParams{Source: args[0]})
			if err == nil {
				fmt.Printf("%s is ready, with a window of %d tokens. Its server is process %d.\n", local.Model.Name, local.Model.ContextWindow, local.PID)
			}
			return err
		},
	})
	return cmd
}
