package domain

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Draft writes out a policy that Infer has made, for people to read and tighten.
func (p *Policy) Draft() []byte {
	out := bytes.NewBufferString("# Inferred from the code. Merge or split modules, and take out what should not be allowed.\n" +
		"# \"archcheck explain\" lists the rules.\nversion: 1\nmodules:\n")
	list := func(key string, items []string) {
		if len(items) == 0 {
			return
		}
		var words []string
		for _, item := range items {
			words = append(words, scalar(item))
		}
		if line := fmt.Sprintf("    %s: [%s]\n", key, strings.Join(words, ", ")); len(line) <= 120 {
			out.WriteString(line)
		} else {
			fmt.Fprintf(out, "    %s:\n      - %s\n", key, strings.Join(words, "\n      - "))
		}
	}
	for _, m := range p.Modules {
		fmt.Fprintf(out, "  - id: %s\n", scalar(m.ID))
		list("roots", m.Roots)
		out.WriteString("    managed: true\n")
		if m.CompositionRoot {
			out.WriteString("    compositionRoot: true # may import any module\n")
		}
		list("requires", m.Requires)
		list("publicEntrypoints", m.PublicEntrypoints)
		var layers []string
		for _, name := range m.LayerOrder {
			layers = append(layers, name+": "+name)
		}
		if layers != nil {
			fmt.Fprintf(out, "    layers: {%s}\n", strings.Join(layers, ", "))
		}
		list("layerOrder", m.LayerOrder)
		out.WriteString("\n")
	}
	g := p.Global
	fmt.Fprintf(out, "global:\n  maxFileLines: %d\n", g.MaxFileLines)
	if g.MaxPublicMethods == NoCap {
		out.WriteString("  # maxPublicMethods: 12 # needs the go command and \"go mod download\"\n")
	} else {
		fmt.Fprintf(out, "  maxPublicMethods: %d\n", g.MaxPublicMethods)
	}
	out.WriteString("  forbidCycles: true\n  forbidDeepImports: true\n  managedOnly: false\n")
	if g.Tests.CompositionRoot {
		out.WriteString("  tests: {compositionRoot: true} # tests may import any module\n")
	}
	return out.Bytes()
}

// scalar quotes what YAML would not read as the same text.
func scalar(text string) string {
	odd := strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/-_.", r)
	})
	if text != "." && (odd || !unicode.IsLetter(rune(text[0])) || slices.Contains([]string{"null", "true", "false", "yes", "no", "on", "off"}, strings.ToLower(text))) {
		return strconv.Quote(text)
	}
	return text
}
