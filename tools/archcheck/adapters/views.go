package adapters

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// Context prints what to know before editing a module, which is named by its id or by a path from Dir.
func (c Commands) Context(ctx context.Context, module string, budget int) error {
	const least = 200
	if budget < least {
		return protocol.Errorf(protocol.CodeInvalid, "a budget of %d bytes holds nothing of use; give at least %d", budget, least)
	}
	r, err := c.open()
	if err != nil {
		return err
	}
	file := module
	if !filepath.IsAbs(file) {
		file = filepath.Join(c.Dir, file)
	}
	if _, err := os.Stat(file); err == nil {
		module, _ = filepath.Rel(r.root, file) // both are absolute
	}
	briefing, err := r.checker.Brief(ctx, filepath.ToSlash(module), budget)
	if err == nil {
		_, err = io.WriteString(c.Out, briefing.Text)
	}
	return err
}

type viewer = func(*bufio.Writer, protocol.Architecture) error

// Graph draws the modules as mermaid or dot.
func (c Commands) Graph(ctx context.Context, format string) error {
	return c.show(ctx, format, map[string]viewer{"mermaid": writeMermaid, "dot": writeDOT})
}

// Report describes the architecture as markdown, html or json. Violations do not make it fail.
func (c Commands) Report(ctx context.Context, format string) error {
	return c.show(ctx, format, map[string]viewer{"markdown": writeMarkdown, "html": writeHTML, "json": func(w *bufio.Writer, a protocol.Architecture) error {
		return encode(w, a)
	}})
}

func (c Commands) show(ctx context.Context, format string, views map[string]viewer) error {
	write, err := choose(format, views)
	if err != nil {
		return err
	}
	r, err := c.run(ctx)
	if err != nil {
		return err
	}
	described, err := r.checker.Describe(ctx)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(c.Out)
	if err := write(out, described); err != nil {
		return err
	}
	return out.Flush()
}

// Explain tells of the named rule, or briefly of all.
func (c Commands) Explain(names ...string) error {
	if len(names) > 0 {
		rule, err := domain.RuleNamed(names[0])
		if err == nil {
			_, err = fmt.Fprintf(c.Out, "%s\n\n%s\n\n%s\n", rule.ID, rule.Help, rule.Remedy)
		}
		return err
	}
	out := bufio.NewWriter(c.Out)
	for _, rule := range domain.Rules() {
		fmt.Fprintf(out, "%s\n    %s\n", rule.ID, rule.Help)
	}
	return out.Flush()
}
