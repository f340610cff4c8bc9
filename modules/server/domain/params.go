package domain

import (
	"path/filepath"
	"reflect"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

// Anchored reads an opening's relative folders from a client's cwd, which need not be the server's.
func Anchored(opening protocol.Opening, cwd string) protocol.Opening {
	anchor := func(dir *string) {
		if *dir != "" && !filepath.IsAbs(*dir) {
			*dir = filepath.Join(cwd, *dir)
		}
	}
	anchor(&opening.Cwd)
	opening.AddDirs = slices.Clone(opening.AddDirs)
	for i := range opening.AddDirs {
		anchor(&opening.AddDirs[i])
	}
	return opening
}

// Placed puts cwd into parameters that are or have an empty Place.
func Placed(params any, cwd string) any {
	value := reflect.ValueOf(params)
	if cwd == "" || value.Kind() != reflect.Struct {
		return params
	}
	placed := reflect.New(value.Type()).Elem()
	placed.Set(value)
	field := placed
	if _, whole := params.(protocol.Place); !whole {
		field = placed.FieldByName("Place")
	}
	if field.IsValid() && field.Type() == reflect.TypeFor[protocol.Place]() && field.IsZero() {
		field.Set(reflect.ValueOf(protocol.Place{Cwd: cwd}))
	}
	return placed.Interface()
}
