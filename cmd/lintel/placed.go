package main

import (
	"context"
	"reflect"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
)

// here gives a command the site or the outfit of the folder that the flags name.
func here[T any](open func(dir string) (T, error), run func(cmd *cobra.Command, at T, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		at, err := open("")
		if err != nil {
			return err
		}
		return run(cmd, at, args)
	}
}

// placed gives an operation the site or the outfit of the folder that its parameters name.
func placed[T, P, R any](open func(dir string) (T, error), op protocol.Op[P, R], perform func(context.Context, T, P) (R, error)) protocol.Handler {
	return protocol.Handle(op, func(ctx context.Context, params P) (none R, err error) {
		at, err := open(folderOf(params))
		if err != nil {
			return none, err
		}
		return perform(ctx, at, params)
	})
}

// folderOf is empty for parameters that neither are nor have a Place.
func folderOf(params any) string {
	if field := reflect.ValueOf(params).FieldByName("Cwd"); field.IsValid() {
		return field.String()
	}
	return ""
}

// listed is placed for an operation that gives one page.
func listed[T any](o *options, op protocol.Op[protocol.Place, protocol.Page[T]], list func(context.Context, site) ([]T, error)) protocol.Handler {
	return placed(o.site, op, func(ctx context.Context, at site, _ protocol.Place) (page protocol.Page[T], err error) {
		page.Data, err = list(ctx, at)
		return page, err
	})
}
