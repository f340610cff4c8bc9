package adapters

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// trouble says what is wrong with an edge, if anything.
func trouble(e protocol.ModuleEdge) string {
	switch {
	case !e.Allowed:
		return "not allowed"
	case e.Cyclic:
		return "cycle"
	}
	return ""
}

// escaped spells out, in the given form, each character of text that is not a letter, a digit or in plain.
func escaped(text, plain, form string) string {
	var out strings.Builder
	for _, r := range plaintext.InertLine(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(plain, r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, form, r)
		}
	}
	return out.String()
}

// writeMermaid names each node after its module, so that an embedded graph changes only where the code does.
func writeMermaid(out *bufio.Writer, a protocol.Architecture) error {
	node := func(id string) string { return "m_" + escaped(id, "", "_%x_") } // the prefix avoids keywords such as end
	fmt.Fprintln(out, "flowchart TD")
	for _, m := range a.Modules {
		fmt.Fprintf(out, "  %s[\"%s\"]\n", node(m.ID), escaped(m.ID, " -./", "#%d;"))
	}
	for _, e := range a.Edges {
		arrow := "-->"
		if label := trouble(e); label != "" {
			arrow = "-.->|" + label + "|"
		}
		fmt.Fprintf(out, "  %s %s %s\n", node(e.From), arrow, node(e.To))
	}
	return nil
}

func writeDOT(out *bufio.Writer, a protocol.Architecture) error {
	node := func(id string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(plaintext.InertLine(id)) + `"`
	}
	fmt.Fprintln(out, "digraph architecture {\n  node [shape=box, style=rounded];")
	for _, m := range a.Modules {
		fmt.Fprintf(out, "  %s;\n", node(m.ID))
	}
	for _, e := range a.Edges {
		style := ""
		if label := trouble(e); label != "" {
			style = fmt.Sprintf(" [color=red, style=dashed, label=%q]", label)
		}
		fmt.Fprintf(out, "  %s -> %s%s;\n", node(e.From), node(e.To), style)
	}
	fmt.Fprintln(out, "}")
	return nil
}
