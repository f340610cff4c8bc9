package domain

import (
	"reflect"

	"github.com/lintel/lintel/contracts/protocol"
)

// ThreadID gives the thread that an operation's parameters name, if they name one.
func ThreadID(params any) string {
	if value := reflect.ValueOf(params); value.Kind() == reflect.Struct {
		if field := value.FieldByName("ThreadID"); field.Kind() == reflect.String {
			return field.String()
		}
	}
	return ""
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
