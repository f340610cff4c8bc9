package domain

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/a8m/envsubst/parse"
)

// Environment holds the process's variables.
type Environment struct{ parse.Env }

// NewEnvironment takes NAME=value pairs. The last of a name wins, as it does for a child process.
func NewEnvironment(environ []string) Environment {
	pairs := slices.Clone(environ)
	slices.Reverse(pairs)
	return Environment{pairs}
}

// Settings returns what LINTEL_<KEY> variables say of the top-level scalar keys of the struct t.
// An empty variable counts as unset.
func (e Environment) Settings(t reflect.Type) Value {
	entries := map[string]Value{}
	for key, field := range fields(t) {
		name := "LINTEL_" + strings.ToUpper(key)
		if text := e.Get(name); text != "" && !isCollection(typeAt(field.Type, nil)) {
			entries[key] = Value{kind: scalar, place: name, text: text, final: true}
		}
	}
	return Value{kind: mapping, entries: entries}
}

var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\$\{(\w+)(:?-[^$}\n]*)?\}`)
})

// substitute replaces each ${VAR}. The library sees only the references, for it would also take
// $name and $$ out of a password. The error continues a sentence that starts with the key.
func (e Environment) substitute(text string) (string, error) {
	var out strings.Builder
	for {
		start := strings.Index(text, "${")
		if start < 0 {
			return out.String() + text, nil
		}
		out.WriteString(text[:start])
		if start > 0 && text[start-1] == '$' {
			out.WriteByte('{')
			text = text[start+2:]
			continue
		}
		match := reference().FindStringSubmatch(text[start:])
		if match == nil {
			return "", errors.New("has a malformed variable; write ${NAME}, ${NAME:-default}, or $${ for a plain ${")
		}
		// Under NoUnset the library takes an empty default for none.
		rules := &parse.Restrictions{NoUnset: match[2] == "", NoDigit: true}
		value, err := parse.New("settings", e.Env, rules).Parse(match[0])
		if err != nil {
			return "", fmt.Errorf("needs the variable %s, which is not set", match[1])
		}
		out.WriteString(value)
		text = text[start+len(match[0]):]
	}
}
