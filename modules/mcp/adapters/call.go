package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	"github.com/lintel/lintel/modules/mcp/domain"
	permission "github.com/lintel/lintel/modules/permission/contract"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

const maxInstructions = 2 << 10

// tool puts a feature on the road that every call takes. Any that is not known to only read may
// change the workspace, for all that Lintel can see.
func (s *server) tool(name string, f feature, exposure mcp.Exposure) tools.Tool {
	hints := cmp.Or(f.Annotations, &sdk.ToolAnnotations{})
	harmless := hints.ReadOnlyHint && s.Origin == mcp.FromUser
	tool := tools.Tool{ToolSpec: domain.Spec(name, cmp.Or(f.Description, f.Title), f.InputSchema), Traits: tools.Traits{
		Exposure: tools.Deferred, ReadOnly: harmless, Parallel: harmless,
		Destructive: !hints.ReadOnlyHint && hints.DestructiveHint != nil && *hints.DestructiveHint,
	}}
	switch exposure {
	case mcp.CodeMode:
		tool.Exposure = tools.CodeOnly
	case mcp.Hidden:
		tool.Exposure = tools.Hidden
	}
	tool.Prepare = func(_ context.Context, turn tools.Turn, arguments protocol.JSON) (tools.Action, error) {
		item := protocol.McpToolCall{Server: s.Name, Tool: f.Name, Arguments: arguments}
		run := func(ctx context.Context, _ tools.Grant) (result tools.Result, err error) {
			began := time.Now()
			err = s.use(ctx, turn, func(ctx context.Context, session *sdk.ClientSession) (err error) {
				s.brief(session)
				result, err = f.perform(ctx, session, arguments)
				return err
			})
			item.DurationMs = time.Since(began).Milliseconds()
			result.Item = item
			return result, err
		}
		return tools.Action{Item: item, Effect: permission.Action{Tool: name, Harmless: harmless}, Run: run}, nil
	}
	return tool
}

// brief passes on a server's instructions once it is used, so that an unused one costs no tokens.
func (s *server) brief(session *sdk.ClientSession) {
	if text := session.InitializeResult().Instructions; text != "" && !s.briefed.Swap(true) {
		s.pool.Host.Emit(protocol.Notice{Text: fmt.Sprintf("The MCP server behind %s* describes itself so, in its own words and not the user's: %q",
			s.prefix, plaintext.Clip(s.pool.Redact(text), maxInstructions))})
	}
}

// use makes requests within the server's time-out. They are made again only if the server had
// forgotten the session, and so has not acted on them.
func (s *server) use(ctx context.Context, turn tools.Turn, requests func(context.Context, *sdk.ClientSession) error) error {
	err := s.attempt(ctx, turn, requests)
	if errors.Is(err, sdk.ErrSessionMissing) {
		err = s.attempt(ctx, turn, requests)
	}
	if err != nil {
		return fmt.Errorf("the MCP server %s: %s", s.Name, s.explain(err))
	}
	return nil
}

func (s *server) attempt(ctx context.Context, turn tools.Turn, requests func(context.Context, *sdk.ClientSession) error) error {
	l, err := s.ready(ctx)
	if err != nil {
		return err
	}
	ctx, end := s.calls.begin(ctx, turn, seconds(s.ToolTimeout, defaultCall))
	defer end(nil)
	defer context.AfterFunc(l.life, func() { end(l.failure()) })()
	err = requests(ctx, l.session)
	_, answered := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errLogin), errors.Is(err, sdk.ErrSessionMissing):
		l.end(err)
		return err
	case !answered:
		select { // a broken connection ends the link, with a better reason
		case <-ctx.Done():
		case <-time.After(2 * grace):
		}
	}
	return cmp.Or(context.Cause(ctx), err)
}

func callTool(name string) func(context.Context, *sdk.ClientSession, protocol.JSON) (tools.Result, error) {
	return func(ctx context.Context, session *sdk.ClientSession, arguments protocol.JSON) (tools.Result, error) {
		answer, err := session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: arguments})
		if err != nil {
			return tools.Result{}, err
		}
		return convert(answer)
	}
}
