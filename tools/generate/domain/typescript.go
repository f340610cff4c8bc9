package domain

import (
	"fmt"
	"strings"
)

func typeScript(prefix string) notation {
	return notation{
		scalars:    map[string]string{"": "unknown", "string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"},
		ref:        func(name string) string { return prefix + name },
		list:       func(of string) string { return "Array<" + of + ">" },
		dictionary: func(of string) string { return "Record<string, " + of + ">" },
		literal:    func(value any) string { return fmt.Sprintf("%q", value) },
		or:         " | ",
	}
}

func jsDoc(indent, text string) string {
	if text == "" {
		return ""
	}
	return indent + "/** " + strings.ReplaceAll(text, "*/", `*\/`) + " */\n"
}

// TypeScriptTypes declares every type of a protocol.
func TypeScriptTypes(root *Schema) string {
	var out strings.Builder
	types := typeScript("")
	fmt.Fprintf(&out, "// %s\n", banner)
	for name, def := range definitions(root) {
		out.WriteString("\n" + jsDoc("", def.Description))
		switch {
		case !isStruct(def):
			fmt.Fprintf(&out, "export type %s = %s;\n", name, types.of(def))
		case len(def.Properties) == 0:
			fmt.Fprintf(&out, "export type %s = Record<string, never>;\n", name)
		default:
			fmt.Fprintf(&out, "export interface %s {\n", name)
			for key, property := range properties(def) {
				mark := "?"
				if required(def, key) {
					mark = ""
				}
				if !isIdentifier(key) {
					key = types.literal(key)
				}
				fmt.Fprintf(&out, "%s  %s%s: %s;\n", jsDoc("  ", property.Description), key, mark, types.of(property))
			}
			out.WriteString("}\n")
		}
	}
	out.WriteString("\n/** The parameters and the result of each operation, by method. */\nexport interface Methods {\n")
	for method, op := range properties(root.Defs[Methods]) {
		fmt.Fprintf(&out, "  %q: { params: %s; result: %s };\n", method, types.of(op.Properties["params"]), types.of(op.Properties["result"]))
	}
	return out.String() + "}\n"
}

// TypeScriptMethods declares a class with a method for each operation.
func TypeScriptMethods(root *Schema) string {
	var out strings.Builder
	types := typeScript("p.")
	fmt.Fprintf(&out, `// %s

import type * as p from "./types.js";

/** A method for each operation. */
export abstract class Operations {
  /** Performs an operation by its name. */
  abstract call<M extends keyof p.Methods>(method: M, params: p.Methods[M]["params"]): Promise<p.Methods[M]["result"]>;
`, banner)
	for method, op := range properties(root.Defs[Methods]) {
		fmt.Fprintf(&out, "\n%s  %s(params: %s): Promise<%s> {\n    return this.call(%q, params);\n  }\n", jsDoc("  ", op.Description),
			camelCase(op.Title), types.of(op.Properties["params"]), types.of(op.Properties["result"]), method)
	}
	return out.String() + "}\n"
}
