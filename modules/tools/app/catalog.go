package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

// catalog knows a thread's tools, and who may see which. It does not change once it is made.
type catalog struct {
	fixed            []entry
	sources          []tools.Source
	keep             func(tools.Tool) bool
	direct, callable []protocol.ToolSpec
}

type entry struct {
	tools.Tool
	schema func() (*jsonschema.Resolved, error)
}

func newEntry(tool tools.Tool) entry {
	return entry{tool, sync.OnceValues(func() (*jsonschema.Resolved, error) { return domain.Compile(tool.Schema) })}
}

func (e entry) validate(call protocol.ToolCall) (json.RawMessage, error) {
	schema, err := e.schema()
	if err != nil {
		return nil, fmt.Errorf("read the schema of %s: %w", call.Name, err)
	}
	return domain.Arguments(call, schema)
}

func newCatalog(all []tools.Tool, sources []tools.Source, keep func(tools.Tool) bool) (*catalog, error) {
	c := &catalog{sources: sources, keep: keep}
	if keep == nil {
		c.keep = func(tools.Tool) bool { return true }
	}
	all = slices.DeleteFunc(slices.Clone(all), func(tool tools.Tool) bool { return !c.keep(tool) })
	if hint := searchHint(all, sources); hint != "" {
		all = append(all, toolSearch(c, hint), callTool())
	}
	for _, tool := range all {
		if c.index(tool.Name) >= 0 {
			return nil, fmt.Errorf("two tools are named %s", tool.Name)
		}
		c.fixed = append(c.fixed, newEntry(tool))
		if tool.Exposure == tools.Direct {
			c.direct = append(c.direct, tool.ToolSpec)
		}
		if tool.Exposure != tools.Hidden {
			c.callable = append(c.callable, tool.ToolSpec)
		}
	}
	return c, nil
}

func (c *catalog) Specs() []protocol.ToolSpec { return c.direct }

func (c *catalog) index(name string) int {
	return slices.IndexFunc(c.fixed, func(e entry) bool { return e.Name == name })
}

// lookup finds a tool by name, and waits only for the sources that could hold it.
func (c *catalog) lookup(ctx context.Context, name string, nested bool) (entry, error) {
	var found entry
	if i := c.index(name); i >= 0 {
		found = c.fixed[i]
	} else {
		late, faults := c.list(ctx, func(s tools.Source) bool { return strings.HasPrefix(name, s.Prefix) })
		i := slices.IndexFunc(late, func(tool tools.Tool) bool { return tool.Name == name })
		if i < 0 {
			return entry{}, c.unknown(name, faults)
		}
		found = newEntry(late[i])
	}
	if found.Exposure == tools.CodeOnly && !nested {
		return entry{}, fmt.Errorf("%s can be called only from a script", name)
	}
	return found, nil
}

func (c *catalog) unknown(name string, faults []string) error {
	var names []string
	for _, spec := range c.direct {
		names = append(names, spec.Name)
	}
	text := fmt.Sprintf("there is no tool %q; the tools are %s", name, strings.Join(names, ", "))
	return errors.New(strings.Join(append([]string{text}, faults...), "\n"))
}

// list asks the wanted sources side by side. One that fails costs only its own tools.
func (c *catalog) list(ctx context.Context, wanted func(tools.Source) bool) (late []tools.Tool, faults []string) {
	lists, errs := make([][]tools.Tool, len(c.sources)), make([]error, len(c.sources))
	var asked sync.WaitGroup
	for i, source := range c.sources {
		if wanted(source) {
			asked.Go(func() {
				errs[i] = guarded(func() (err error) {
					lists[i], err = source.List(ctx)
					return err
				})
			})
		}
	}
	asked.Wait()
	seen := map[string]bool{}
	for i, list := range lists {
		if errs[i] != nil {
			faults = append(faults, fmt.Sprintf("Not available: %s: %v", c.sources[i].Hint, errs[i]))
		}
		for _, tool := range list {
			if tool.Exposure == tools.Direct {
				tool.Exposure = tools.Deferred
			}
			if !seen[tool.Name] && c.index(tool.Name) < 0 && c.keep(tool) {
				seen[tool.Name], late = true, append(late, tool)
			}
		}
	}
	return late, faults
}
