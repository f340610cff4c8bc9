package app

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

//go:embed tool_search.md
var toolSearchDescription string

const (
	maxHint      = 600 // bytes, however many tools there are
	defaultFound = 5
)

type toolSearchInput struct {
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty"`
}

// searchHint says what a search can find. It is empty if there is nothing.
func searchHint(all []tools.Tool, sources []tools.Source) string {
	var hints []string
	for _, tool := range all {
		if tool.Exposure == tools.Deferred {
			hints = append(hints, tool.Name)
		}
	}
	for _, source := range sources {
		hints = append(hints, source.Hint)
	}
	if len(hints) == 0 {
		return ""
	}
	return " " + plaintext.Clip(strings.Join(hints, ", "), maxHint)
}

func toolSearch(c *catalog, hint string) tools.Tool {
	tool := tools.Define("tool_search", toolSearchDescription, func(_ context.Context, _ tools.Turn, in toolSearchInput) (tools.Action, error) {
		return tools.Action{Run: func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			return search(ctx, c, in, grant)
		}}, nil
	})
	tool.Description += hint
	tool.Traits = tools.Traits{ReadOnly: true, Parallel: true, Scope: tools.Thread}
	return tool
}

func (c *catalog) findable(ctx context.Context, nested bool, wanted func(tools.Source) bool) (specs []protocol.ToolSpec, faults []string) {
	all, faults := c.list(ctx, wanted)
	for _, e := range c.fixed {
		all = append(all, e.Tool)
	}
	for _, tool := range all {
		if tool.Exposure == tools.Deferred || nested && tool.Exposure == tools.CodeOnly {
			specs = append(specs, tool.ToolSpec)
		}
	}
	return specs, faults
}

func search(ctx context.Context, c *catalog, in toolSearchInput, grant tools.Grant) (tools.Result, error) {
	// A search for a tool's very name waits only for the sources that could hold it.
	name := strings.TrimSpace(in.Query)
	specs, faults := c.findable(ctx, grant.Nested, func(s tools.Source) bool { return strings.HasPrefix(name, s.Prefix) })
	if in.Limit > 0 || !slices.ContainsFunc(specs, func(spec protocol.ToolSpec) bool { return spec.Name == name }) {
		specs, faults = c.findable(ctx, grant.Nested, func(tools.Source) bool { return true })
	}
	found := []protocol.ToolSpec{}
	var text strings.Builder
	var names []string
	ranked := domain.Rank(specs, in.Query)
	var related []string
	if len(ranked) > 0 && ranked[0].Name == name && in.Limit <= 0 {
		for _, spec := range ranked[1:min(len(ranked), defaultFound)] {
			related = append(related, spec.Name)
		}
		ranked = ranked[:1]
	}
	if in.Limit <= 0 {
		in.Limit = defaultFound
	}
	for _, spec := range ranked {
		described := fmt.Sprintf("## %s\n%s\nArguments: %s\n\n", spec.Name, spec.Description, spec.Schema)
		if len(found) == in.Limit || len(found) > 0 && text.Len()+len(described) > grant.Limit {
			break
		}
		text.WriteString(described)
		found, names = append(found, spec), append(names, spec.Name)
	}
	if related != nil {
		fmt.Fprintf(&text, "Related: %s\n", strings.Join(related, ", "))
	}
	if len(found) == 0 {
		fmt.Fprintf(&text, "None of the %d tools matches; try other words.\n", len(specs))
	}
	value, err := json.Marshal(found)
	return tools.Result{Text: strings.TrimSpace(text.String() + strings.Join(faults, "\n")), Value: value, Summary: strings.Join(names, ", ")}, err
}

type callToolInput struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments,omitempty"`
}

// callTool is the fixed face of the deferred tools. The road unwraps its calls, so only one that names
// no tool gets here.
func callTool() tools.Tool {
	return tools.Define(domain.CallTool, "Runs a tool that tool_search found.", func(context.Context, tools.Turn, callToolInput) (tools.Action, error) {
		return tools.Action{}, errors.New("give the name of a tool that tool_search found")
	})
}
