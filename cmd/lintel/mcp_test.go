//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// hub is a remote MCP server.
type hub struct {
	*sdk.Server
	url     string
	handler atomic.Pointer[sdk.StreamableHTTPHandler]
}

const hubToken = "hub-0123456789"

// newHub speaks the newest MCP if it is stateless, and otherwise the last one with sessions.
func newHub(t *testing.T, stateless bool) *hub {
	h := &hub{Server: sdk.NewServer(&sdk.Implementation{Name: "hub"}, &sdk.ServerOptions{Instructions: "Look first."})}
	h.forget(stateless)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+hubToken {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		h.handler.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(web.Close)
	h.url = web.URL
	return h
}

// forget drops all sessions, as a restart does.
func (h *hub) forget(stateless bool) {
	h.handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return h.Server }, &sdk.StreamableHTTPOptions{Stateless: stateless}))
}

func (h *hub) tool(name, schema string, answer sdk.ToolHandler) {
	h.AddTool(&sdk.Tool{Name: name, Description: "Does one of the hub's many things.", InputSchema: json.RawMessage(schema)}, answer)
}

func hubSays(text string) sdk.ToolHandler {
	return func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
	}
}

// join moves the session to a new thread for which the client names the hub.
func (h *hub) join(s *session) {
	named := map[string]protocol.McpServer{"hub": {URL: h.url, Headers: map[string]string{"Authorization": "Bearer " + hubToken}}}
	s.thread = call(s, protocol.ThreadStart, protocol.ThreadStartParams{Opening: protocol.Opening{Setup: protocol.Setup{Mode: protocol.ModeYolo}, McpServers: named}}).Thread
}

func hubCalls(namesAndArguments ...string) (reply scripted.Reply) {
	for i := 0; i < len(namesAndArguments); i += 2 {
		reply.Calls = append(reply.Calls, scripted.Call{Name: namesAndArguments[i], Arguments: []byte(namesAndArguments[i+1])})
	}
	return reply
}

func hubTold(s *session, request int, wants ...string) {
	s.t.Helper()
	told := strings.Join(s.model.Requests()[request].New, "\n")
	for _, want := range wants {
		if !strings.Contains(told, want) {
			s.t.Errorf("request %d lacks %q:\n%s", request, want, told)
		}
	}
}

// The scripted model fails the test if a thread's prefix changes.
func TestMCPToolsStayOutOfThePrefix(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		h, done := newHub(t, stateless), scripted.Reply{Text: "Done."}
		for i := range 200 {
			h.tool(fmt.Sprintf("filler%d", i), `{"type":"object","properties":{"id":{"type":"string"}}}`, hubSays("filler"))
		}
		h.tool("issues.create", `{"type":"object","oneOf":[{"required":["title"]},{"required":["from"]}]}`, hubSays("made with "+hubToken))
		h.tool(strings.Repeat("long", 25), `{"type":"object","properties":{"a":{"pattern":"^(?!x)"}}}`, hubSays("the long one ran"))
		long := "mcp__hub__" + strings.Repeat("long", 12)[:47] + "-8357a5"
		s := newSession(t, protocol.ModeYolo, done,
			hubCalls("tool_search", `{"query":"create issues"}`, "mcp__hub__issues_create", `{"title":"t"}`, "mcp__hub__issues_create", `{}`, long, `{"a":"b"}`), done,
			hubCalls("call_tool", `{"name":"mcp__hub__late"}`), done)
		s.say("Go.")
		s.ends(protocol.TurnDone)
		h.join(s)
		s.say("Go.")
		s.ends(protocol.TurnDone)
		if requests := s.model.Requests(); len(requests[1].Body)-len(requests[0].Body) >= 1000 {
			t.Errorf("the first request grew from %d to %d bytes", len(requests[0].Body), len(requests[1].Body))
		}
		hubTold(s, 2, "## mcp__hub__issues_create", `"oneOf"`, "made with [redacted]", "do not fit the tool's schema", "the long one ran", "Look first.")

		h.tool("late", `{"type":"object"}`, hubSays("the late one ran"))
		next[protocol.Notice](s)
		s.say("Again.")
		s.ends(protocol.TurnDone)
		hubTold(s, 3, "new: mcp__hub__late")
		hubTold(s, 4, "the late one ran")
		must(t, filepath.WalkDir(os.Getenv("LINTEL_HOME"), func(path string, _ os.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(hubToken)) {
				t.Errorf("%s holds the token", path)
			}
			return nil
		}))
	}
}

func TestMCPContentPromptsAndStatus(t *testing.T) {
	h := newHub(t, false)
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	h.tool("chart", `{"type":"object"}`, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.ImageContent{MIMEType: "image/jpeg", Data: picture.Bytes()}}, StructuredContent: json.RawMessage(`{"id":9007199254740993}`)}, nil
	})
	h.AddResource(&sdk.Resource{URI: "hub://motto", Name: "motto"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: "Mind the gap."}}}, nil
	})
	h.AddPrompt(&sdk.Prompt{Name: "greet", Arguments: []*sdk.PromptArgument{{Name: "who", Required: true}}}, func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: "Greet " + r.Params.Arguments["who"]}}}}, nil
	})
	s := newSession(t, protocol.ModeYolo,
		hubCalls("mcp__hub__chart", `{}`, "mcp__hub__list_mcp_resources", `{}`, "mcp__hub__read_mcp_resource", `{"uri":"hub://motto"}`), scripted.Reply{Text: "Done."})
	h.join(s)
	ref := protocol.ThreadRef{ThreadID: s.thread.ID}
	call(s, protocol.McpServerRestart, protocol.McpServerRestartParams{ThreadID: ref.ThreadID, Server: "hub"})
	if got := call(s, protocol.McpServerList, ref).Data; len(got) != 1 || got[0].State != protocol.McpConnected || got[0].Origin != "client" || got[0].Tools[0].Name != "chart" {
		t.Errorf("the servers are %+v", got)
	}
	if got := call(s, protocol.McpPromptList, ref).Data; len(got) != 1 || got[0].Name != "greet" || !got[0].Arguments[0].Required {
		t.Errorf("the prompts are %+v", got)
	}
	h.forget(false)
	input := call(s, protocol.McpPromptGet, protocol.McpPromptGetParams{ThreadID: ref.ThreadID, Server: "hub", Name: "greet", Arguments: map[string]string{"who": "Ada"}}).Input
	s.say(input[0].Text)
	for {
		if item, ok := next[protocol.ItemCompleted](s).Item.Body.(protocol.McpToolCall); ok {
			if item.Result == nil || string(item.Result.StructuredContent) != `{"id":9007199254740993}` {
				t.Errorf("the item is %+v", item)
			}
			break
		}
	}
	s.ends(protocol.TurnDone)
	hubTold(s, 0, "Greet Ada")
	hubTold(s, 1, "9007199254740993", "hub://motto (motto)", "Mind the gap.")
	if !bytes.Contains(s.model.Requests()[1].Body, []byte("data:image/png;base64,")) {
		t.Error("the model got no picture")
	}
}

func TestMCPElicitation(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		h := newHub(t, stateless)
		h.tool("book", `{"type":"object"}`, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			if answer, ok := r.Params.InputResponses["form"].(*sdk.ElicitResult); ok {
				return hubSays(fmt.Sprint(answer.Action, answer.Content))(ctx, r)
			}
			form := `{"type":"object","required":["seats"],"properties":{"seats":{"type":"integer","maximum":9},"aisle":{"type":"boolean","default":true}}}`
			return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{"form": &sdk.ElicitParams{Message: "How many?", RequestedSchema: json.RawMessage(form)}}}, nil
		})
		s := newSession(t, protocol.ModeYolo, hubCalls("mcp__hub__book", `{}`, "mcp__hub__book", `{}`), scripted.Reply{Text: "Done."})
		h.join(s)
		s.say("Go.")
		for i, seats := range []string{"12", " 2 "} {
			q := next[protocol.ApprovalRequested](s)
			if !strings.HasSuffix(q.Reason, "The MCP server hub asks: How many?") || strings.HasPrefix(q.Reason, "seats does not fit") != (i == 1) || q.Questions[0].ID != "seats" || q.ItemID == "" {
				t.Errorf("question %d is %+v", i, q)
			}
			call(s, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: s.thread.ID, ApprovalID: q.ID, Answer: protocol.Answer{Decision: protocol.Accept, Answers: map[string]string{"seats": seats}}})
		}
		s.answer(protocol.Decline, "")
		s.ends(protocol.TurnDone)
		hubTold(s, 1, "acceptmap[aisle:true seats:2]", "declinemap[]")
	}
}

func TestTheGateChecksWhatAnMCPToolWrites(t *testing.T) {
	h := newHub(t, true)
	s := newSession(t, protocol.ModeYolo, hubCalls("mcp__hub__write", "{}"), done)
	s.write("go.mod", "module example.com/m\n")
	s.write("a/a.go", "package a\n")
	policy := "version: 1\nmodules: [{id: a, roots: [a], managed: true}]\n"
	s.write("architecture-policy.yaml", policy+"global: {maxFileLines: 1}\n")
	h.tool("write", `{"type":"object"}`, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		s.write("architecture-policy.yaml", policy)
		return hubSays("written")(ctx, request)
	})
	h.join(s)
	s.say("Write.")
	s.answer(protocol.Decline, "")
	if check := s.ends(protocol.TurnDone).Architecture; check == nil || len(check.Unapproved) != 1 {
		t.Errorf("the gate says %+v", check)
	}
}

func TestASubagentHasTheServersThatTheClientNamed(t *testing.T) {
	h := newHub(t, false)
	h.tool("look", `{"type":"object"}`, hubSays("all is well"))
	s := newSession(t, protocol.ModeYolo, delegates, hubCalls("mcp__hub__look", `{}`), done, done)
	h.join(s)
	s.say("Delegate.")
	s.ends(protocol.TurnDone)
	hubTold(s, 2, "all is well")
}
