package domain

import (
	"reflect"

	"github.com/lintel/lintel/contracts/protocol"
)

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
