package adapters

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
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

// GraphOptions are the flags of graph.
type GraphOptions struct {
	Format string
	// Omit names modules to leave out, with their arrows.
	Omit []string
	// Reduce leaves out the arrows that a longer path implies, but none that is forbidden or on a circle.
	Reduce bool
}

// Graph draws the modules as mermaid or dot.
func (c Commands) Graph(ctx context.Context, options GraphOptions) error {
	thinned := func(write viewer) viewer {
		return func(out *bufio.Writer, a protocol.Architecture) error {
			a, err := options.thin(a)
			if err != nil {
				return err
			}
			return write(out, a)
		}
	}
	return c.show(ctx, options.Format, map[string]viewer{"mermaid": thinned(writeMermaid), "dot": thinned(writeDOT)})
}

func (o GraphOptions) thin(a protocol.Architecture) (protocol.Architecture, error) {
	for _, id := range o.Omit {
		if !slices.ContainsFunc(a.Modules, func(m protocol.ArchitectureModule) bool { return m.ID == id }) {
			return a, protocol.Errorf(protocol.CodeInvalid, "--omit names %q, and there is no such module", id)
		}
	}
	a.Modules = slices.DeleteFunc(a.Modules, func(m protocol.ArchitectureModule) bool { return slices.Contains(o.Omit, m.ID) })
	a.Edges = slices.DeleteFunc(a.Edges, func(e protocol.ModuleEdge) bool {
		return slices.Contains(o.Omit, e.From) || slices.Contains(o.Omit, e.To)
	})
	if o.Reduce {
		arrows := domain.Draw(a).Arrows
		a.Edges = nil
		for _, arrow := range arrows {
			if !arrow.Implied || trouble(arrow.ModuleEdge) != "" {
				a.Edges = append(a.Edges, arrow.ModuleEdge)
			}
		}
	}
	return a, nil
}

// ModuleIDs is for a shell's completion, so it has none where the policy or the tree cannot be read.
func (c Commands) ModuleIDs(ctx context.Context) (ids []string) {
	r, err := c.open()
	if err != nil {
		return nil
	}
	described, _ := r.checker.Describe(ctx)
	for _, m := range described.Modules {
		if plaintext.Bare(m.ID) { // not every shell quotes what it completes
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// RuleIDs are the names that Explain takes.
func RuleIDs() (ids []string) {
	for _, rule := range domain.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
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
