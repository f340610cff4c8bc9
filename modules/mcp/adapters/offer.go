package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	"github.com/lintel/lintel/modules/mcp/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// maxListed bounds each of a server's lists.
const maxListed = 10_000

// offer is what a server has at one time. It does not change.
type offer struct {
	tools   []tools.Tool
	shown   []protocol.McpTool
	prompts []protocol.McpPrompt
	// doubt says which tools of the settings the server does not have, since a misspelt one stays exposed.
	doubt string
}

// feature is a server's tool, or one that stands for its resources.
type feature struct {
	*sdk.Tool
	perform func(ctx context.Context, session *sdk.ClientSession, arguments protocol.JSON) (tools.Result, error)
}

func (l *link) list(ctx context.Context) (*offer, error) {
	s, o := l.server, &offer{}
	has := cmp.Or(l.session.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
	var features []feature
	if has.Tools != nil {
		own, err := collect(l.session.Tools(ctx, nil))
		if err != nil {
			return nil, fmt.Errorf("list its tools: %w", err)
		}
		for _, tool := range own {
			features = append(features, feature{tool, callTool(tool.Name)})
		}
	}
	if has.Resources != nil {
		features = append(features, resourceFeatures()...)
	}
	var names []string
	for _, f := range features {
		names = append(names, f.Name)
	}
	known := domain.ToolNames(s.prefix, names)
	strays := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Tools)), func(name string) bool {
		return slices.Contains(names, name) || slices.Contains(known, name)
	})
	if len(strays) > 0 {
		o.doubt = "its settings name tools that it does not have: " + strings.Join(strays, ", ")
	}
	for i, name := range known {
		f := features[i]
		if exposure := cmp.Or(s.Tools[f.Name], s.Tools[name], s.Exposure); exposure != mcp.Disabled {
			o.tools = append(o.tools, s.tool(name, f, exposure))
			o.shown = append(o.shown, protocol.McpTool{Name: f.Name, Description: f.Description, ReadOnly: f.Annotations != nil && f.Annotations.ReadOnlyHint})
		}
	}
	if has.Prompts != nil {
		prompts, err := collect(l.session.Prompts(ctx, nil))
		if err != nil {
			return nil, fmt.Errorf("list its prompts: %w", err)
		}
		for _, prompt := range prompts {
			o.prompts = append(o.prompts, describePrompt(s.Name, prompt))
		}
	}
	return o, nil
}

// collect reads all pages of a list. One that the server announces and does not have is empty.
func collect[T any](pages iter.Seq2[*T, error]) (all []*T, _ error) {
	for item, err := range pages {
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
			break
		} else if err != nil {
			return nil, err
		} else if len(all) == maxListed {
			return nil, fmt.Errorf("there are more than %d", maxListed)
		} else if item != nil {
			all = append(all, item)
		}
	}
	return all, nil
}

// findable names the tools that a search shows.
func (o *offer) findable() (names []string) {
	for _, tool := range o.tools {
		if tool.Exposure == tools.Deferred {
			names = append(names, tool.Name)
		}
	}
	return names
}
