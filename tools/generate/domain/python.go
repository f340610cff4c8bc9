package domain

import (
	"fmt"
	"slices"
	"strings"
)

// pythonReserved cannot name a field in a class: the keywords, and the types that later fields need.
const pythonReserved = `False None True and as assert async await break class continue def del elif else except finally for from
global if import in is lambda nonlocal not or pass raise return try while with yield bool dict float int list object str`

func python(prefix string) notation {
	return notation{
		scalars:    map[string]string{"": "object", "string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"},
		ref:        func(name string) string { return prefix + name },
		list:       func(of string) string { return "list[" + of + "]" },
		dictionary: func(of string) string { return "dict[str, " + of + "]" },
		literal:    func(value any) string { return fmt.Sprintf("Literal[%q]", value) },
		or:         " | ",
	}
}

func docstring(indent, text string) string {
	if text == "" {
		return ""
	}
	return indent + `"""` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"""` + "\n"
}

// annotation is the type of s, quoted if it names a definition, which may come later.
func annotation(s *Schema) string {
	text := python("").of(s)
	if text == python("_").of(s) {
		return text
	}
	return fmt.Sprintf("%q", text)
}

// PythonModels declares every type of a protocol as a TypedDict or an alias.
func PythonModels(root *Schema) string {
	var structs, aliases strings.Builder
	for name, def := range definitions(root) {
		switch {
		case isStruct(def):
			structs.WriteString("\n\n" + typedDict(name, def))
		case def.Enum != nil:
			fmt.Fprintf(&aliases, "\n%s: TypeAlias = %s\n%s", name, strings.ReplaceAll(python("").of(def), "] | Literal[", ", "), docstring("", def.Description))
		default:
			fmt.Fprintf(&aliases, "\n%s: TypeAlias = %s\n%s", name, python("").of(def), docstring("", def.Description))
		}
	}
	// Python's types cannot leave out fields, which the SDK's own methods need of these two.
	structs.WriteString("\n\n" + typedDict("TurnOptions", without(root.Defs["TurnStartParams"], "What a turn takes besides its thread and input.", "threadId", "input")))
	structs.WriteString("\n\n" + typedDict("Answer", without(root.Defs["ApprovalAnswerParams"], "The reply to a question.", "threadId", "approvalId")))
	return "# " + banner + "\n" + docstring("", "The types of Lintel's protocol. Their values are plain JSON.") +
		"\nfrom typing import Literal, NotRequired, TypeAlias, TypedDict\n" + structs.String() + "\n" + aliases.String()
}

func without(def *Schema, description string, keys ...string) *Schema {
	rest := *def
	rest.Description = description
	rest.PropertyOrder = slices.DeleteFunc(slices.Clone(def.PropertyOrder), func(key string) bool { return slices.Contains(keys, key) })
	return &rest
}

func typedDict(name string, def *Schema) string {
	var class, call strings.Builder
	plain := true
	for key, property := range properties(def) {
		plain = plain && isIdentifier(key) && !slices.Contains(strings.Fields(pythonReserved), key)
		kind := annotation(property)
		if !required(def, key) {
			kind = "NotRequired[" + kind + "]"
		}
		fmt.Fprintf(&class, "    %s: %s\n%s", key, kind, docstring("    ", property.Description))
		fmt.Fprintf(&call, "        %q: %s,\n", key, kind)
	}
	if !plain {
		return fmt.Sprintf("%s = TypedDict(\n    %[1]q,\n    {\n%s    },\n)\n%s", name, &call, docstring("", def.Description))
	}
	body := strings.Trim(docstring("    ", def.Description)+"\n"+class.String(), "\n")
	if body == "" {
		body = "    pass"
	}
	return fmt.Sprintf("class %s(TypedDict):\n%s\n", name, body)
}

// PythonMethods declares a class with a method for each operation.
func PythonMethods(root *Schema) string {
	var out strings.Builder
	types := python("models.")
	fmt.Fprintf(&out, `# %s
"""A method for each operation."""

from abc import ABC, abstractmethod
from typing import cast

from . import models


class Operations(ABC):
    """A method for each operation."""

    @abstractmethod
    def call(self, method: str, params: object) -> object:
        """Perform an operation by its name."""
`, banner)
	for method, op := range properties(root.Defs[Methods]) {
		fmt.Fprintf(&out, "\n    def %s(self, params: %s) -> %s:\n%s        return cast(%[3]q, self.call(%[5]q, params))\n",
			snakeCase(op.Title), types.of(op.Properties["params"]), types.of(op.Properties["result"]), docstring("        ", op.Description), method)
	}
	return out.String()
}
