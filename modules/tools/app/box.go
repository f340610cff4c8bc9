// Package app takes each tool call along the one road.
package app

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

type box struct {
	judge  permission.Judge
	gate   tools.Gate
	specs  []protocol.ToolSpec
	byName map[string]entry
}

type entry struct {
	tools.Tool
	schema func() (*jsonschema.Resolved, error)
}

// New puts tools behind the gates. Two tools of one name are an error.
func New(judge permission.Judge, gate tools.Gate, all ...tools.Tool) (tools.Box, error) {
	b := &box{judge: judge, gate: gate, byName: map[string]entry{}}
	for _, tool := range all {
		if _, taken := b.byName[tool.Name]; taken {
			return nil, fmt.Errorf("two tools are named %s", tool.Name)
		}
		b.specs = append(b.specs, tool.ToolSpec)
		b.byName[tool.Name] = entry{tool, sync.OnceValues(func() (*jsonschema.Resolved, error) {
			return domain.Compile(tool.Schema)
		})}
	}
	return b, nil
}

func (b *box) Specs() []protocol.ToolSpec { return b.specs }

func (b *box) Run(ctx context.Context, turn tools.Turn, calls []protocol.ToolCall) iter.Seq[*protocol.Message] {
	return func(yield func(*protocol.Message) bool) {
		for _, call := range calls {
			result := tools.Result{Text: "Not run: the turn was interrupted first.", Failed: true}
			if ctx.Err() == nil {
				result = b.call(ctx, turn, call)
			}
			if !yield(&protocol.Message{Role: protocol.RoleTool, CallID: call.ID, Text: result.Text, Failed: result.Failed}) {
				return
			}
		}
	}
}

func (b *box) prepare(ctx context.Context, turn tools.Turn, call protocol.ToolCall) (tools.Action, error) {
	tool, ok := b.byName[call.Name]
	if !ok {
		var names []string
		for _, spec := range b.specs {
			names = append(names, spec.Name)
		}
		return tools.Action{}, fmt.Errorf("there is no tool %q; the tools are %s", call.Name, strings.Join(names, ", "))
	}
	schema, err := tool.schema()
	if err != nil {
		return tools.Action{}, fmt.Errorf("read the schema of %s: %w", call.Name, err)
	}
	arguments, err := domain.Arguments(call, schema)
	if err != nil {
		return tools.Action{}, err
	}
	return tool.Prepare(ctx, turn, arguments)
}
