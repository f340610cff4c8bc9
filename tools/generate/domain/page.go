package domain

import (
	"fmt"
	"strings"
)

const pageHead = `<!-- %s -->

# The protocol

Every operation, event and type, as a client that asks for Lintel's dialect sees them. [server.md](server.md) says how to connect, and [sdk.md](sdk.md) has the clients. The same as JSON Schema is [contracts/schema/protocol.json](../contracts/schema/protocol.json).

A field marked ? may be left out. Ignore the fields, events and items that you do not know.
`

// Page is a protocol's reference, in Markdown.
func Page(root *Schema) string {
	types := notation{
		scalars:    map[string]string{"": "any JSON", "string": "string", "integer": "integer", "number": "number", "boolean": "boolean", "null": "null"},
		ref:        func(name string) string { return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name)) },
		list:       func(of string) string { return "list of " + of },
		dictionary: func(of string) string { return "map of " + of },
		literal:    func(value any) string { return fmt.Sprintf("`%v`", value) },
		or:         ", ",
	}
	prose := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace
	var out strings.Builder
	fmt.Fprintf(&out, pageHead, banner)

	out.WriteString("\n## Operations\n\n| Method | Parameters | Result | Notes |\n|---|---|---|---|\n")
	for method, op := range properties(root.Defs[Methods]) {
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", method, types.of(op.Properties["params"]), types.of(op.Properties["result"]), prose(op.Description))
	}

	out.WriteString("\n## Events\n\n| Method | Parameters | Meaning |\n|---|---|---|\n")
	listed := map[string]bool{}
	for _, member := range root.Defs[Event].OneOf {
		event := root.Defs[refName(member)]
		listed[refName(member)] = true
		fmt.Fprintf(&out, "| %s | %s | %s |\n", types.of(event.Properties["method"]), types.of(event.Properties["params"]), prose(event.Description))
	}

	out.WriteString("\n## Types\n")
	for name, def := range definitions(root) {
		if listed[name] {
			continue
		}
		fmt.Fprintf(&out, "\n### %s\n", name)
		if def.Description != "" {
			fmt.Fprintf(&out, "\n%s\n", prose(def.Description))
		}
		switch {
		case name == Event:
			out.WriteString("\nOne of the [events](#events).\n")
		case !isStruct(def):
			fmt.Fprintf(&out, "\nOne of %s.\n", types.of(def))
		case len(def.Properties) > 0:
			out.WriteString("\n| Field | Type | Notes |\n|---|---|---|\n")
		}
		for key, property := range properties(def) {
			mark := "?"
			if required(def, key) {
				mark = ""
			}
			fmt.Fprintf(&out, "| `%s`%s | %s | %s |\n", key, mark, types.of(property), prose(property.Description))
		}
	}
	return out.String()
}
