// Package domain turns the text of settings into a filled struct: it parses each source into a
// tree, merges the trees, and reads the result by the struct's types.
package domain

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// Value is a tree of settings that remembers where each part was written. A scalar stays text until
// its field's type is known, so that a key such as 0123 is not taken for a number. The zero Value
// sets nothing.
type Value struct {
	kind    kind
	place   string
	text    string
	final   bool // the text is not searched for ${VAR}
	quoted  bool // the text is a string even in a field without a type
	items   []Value
	entries map[string]Value
	// under holds the items of the lists that this list has replaced, the newest first.
	under []Value
}

// Merge lays over on top of base. Mappings merge by key; anything else is replaced whole.
func Merge(base, over Value) Value {
	if over.kind == null && base.kind != null {
		return base
	}
	if base.kind == list && over.kind == list {
		over.under = slices.Concat(base.items, base.under)
	}
	if base.kind != mapping || over.kind != mapping {
		return over
	}
	merged := maps.Clone(base.entries)
	for key, value := range over.entries {
		merged[key] = Merge(merged[key], value)
	}
	over.entries = merged
	return over
}

// Has reports whether the mapping under section has a key.
func (v Value) Has(section, key string) bool {
	_, found := v.entries[section].entries[key]
	return found
}

// Fills reports whether a section has any key.
func (v Value) Fills(section string) bool { return len(v.entries[section].entries) > 0 }

// Invalid reports bad settings at a place. Callers never pass it a value, which may be a secret.
func Invalid(place, format string, args ...any) error {
	return &protocol.Error{Code: protocol.CodeInvalid, Message: place + ": " + fmt.Sprintf(format, args...)}
}
