package wires

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

var twoCalls = scripted.Reply{Reasoning: "Hm <é>.", Text: "First.", Calls: []scripted.Call{
	{Name: "read", Arguments: protocol.JSON(`{"path":"a"}`)}, {Name: "apply_patch", Arguments: protocol.JSON(`{"input":"a\nb"}`)},
}}

func TestATurnOnEachWire(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire string) {
		usage := protocol.Usage{InputTokens: 1000, CachedInputTokens: 600, CacheWriteInputTokens: 300, OutputTokens: 100, ReasoningOutputTokens: 40, TotalTokens: 1100}
		many := scripted.Reply{Calls: slices.Repeat(twoCalls.Calls[:1], 25)}
		b := play(t, replies(twoCalls, many, scripted.Reply{Reasoning: "Only this.", Finish: "length"}, scripted.Reply{Text: "Done.", Usage: &usage}, scripted.Reply{}))
		m := b.open(wire)
		m.Warm(b.req)
		b.add(&protocol.Message{Role: protocol.RoleNotice, Text: "Rules."}, user("Go."))
		first := b.step(m).Message
		want := []protocol.ToolCall{{ID: "call_1_1", Name: "read", Arguments: `{"path":"a"}`}, {ID: "call_1_2", Name: "apply_patch", Arguments: `{"input":"a\nb"}`}}
		if first.Reasoning != twoCalls.Reasoning || first.Text != twoCalls.Text || !slices.Equal(first.Calls, want) {
			t.Errorf("got %+v", first)
		}
		b.step(m)
		b.has(1, map[string][]string{
			"chat":      {`"reasoning_content":"Hm <é>."`},
			"responses": {`"encrypted_content":"sealed:1"`, `"phase":"commentary"`, `"type":"custom_tool_call_output"`, `"syntax":"lark"`, `"prompt_cache_key":"thread"`},
			"socket":    {`"previous_response_id":"resp_1"`, "!Go.", "!sealed", `"type":"custom_tool_call_output"`},
			"messages":  {`"signature":"`, `"type":"adaptive"`},
		}[wire]...)
		if !b.step(m).Cut {
			t.Error("the reply is not marked as cut")
		}
		b.add(user("Go on."))
		got := b.step(m).Usage
		usage.Cost = got.Cost
		if cost := map[bool]float64{true: 0.005175, false: 0.0053}[wire == "messages"]; got != usage || math.Abs(got.Cost-cost) > 1e-9 {
			t.Errorf("usage: %+v", got)
		}

		// A resumed thread has the same prefix, which the server checks.
		stored, _ := json.Marshal(append(b.req.History, user("Again.")))
		if b.req.History = nil; json.Unmarshal(stored, &b.req.History) != nil {
			t.Fatal("cannot restore the history")
		}
		m = b.open(wire)
		encoded, err := m.Encode(b.req)
		if b.step(m); err != nil || wire != "socket" && string(encoded) != b.body(4) || b.retries > 0 {
			t.Errorf("after %d retries, Encode gave %s, %v", b.retries, encoded, err)
		}
	})
}

func TestAThreadChangesProvider(t *testing.T) {
	order := []string{"chat", "messages", "socket", "chat", "responses", "messages"}
	b := play(t, replies(slices.Repeat([]scripted.Reply{twoCalls}, len(order))...))
	b.add(user("Go."), &protocol.Message{Role: protocol.RoleAssistant, Calls: []protocol.ToolCall{{ID: "functions.x:" + strings.Repeat("0", 80), Name: "no such.tool", Arguments: "{"}}})
	b.add(&protocol.Message{Role: protocol.RoleTool, CallID: b.req.History[1].Calls[0].ID, Failed: true})
	for _, wire := range order {
		b.step(b.open(wire))
	}
	b.has(1, "!Hm")
	b.has(2, "!Hm")
}

func TestSignedThinkingIsDroppedAfterARewrite(t *testing.T) {
	b := play(t, replies(twoCalls, twoCalls, scripted.Reply{Reasoning: "New.", Text: "a", Rewrite: true}, scripted.Reply{}))
	m := b.open("messages")
	b.add(user("Go."))
	b.step(m)
	b.step(m)
	b.req.History[2] = &protocol.Message{Role: protocol.RoleTool, CallID: "call_1_1", Text: "(cleared)"}
	b.step(m)
	b.add(user("More."))
	b.step(m)
	if n := strings.Count(b.body(3), `"signature"`); n != 2 {
		t.Errorf("%d signatures, want the one before the rewrite and the one after", n)
	}
}

func TestToolNamesComeBack(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire string) {
		b := play(t, scripted.Script{Answer: func(req scripted.Request) scripted.Reply {
			name := req.Body[bytes.Index(req.Body, []byte("mcp__")):]
			return scripted.Reply{Calls: []scripted.Call{{Name: string(name[:bytes.IndexByte(name, '"')]), Arguments: protocol.JSON(`{}`)}}}
		}})
		m := b.open(wire)
		b.add(user("Go."))
		for range 2 {
			if got := b.step(m).Message.Calls[0].Name; got != b.req.Tools[2].Name {
				t.Errorf("called %s", got)
			}
		}
	})
}

func TestOptionsOfARequest(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire string) {
		b := play(t, replies(scripted.Reply{}))
		b.add(user("Go."))
		b.req.Effort, b.req.NoCalls, b.req.MaxOutput = "minimal", true, 500
		b.req.OutputSchema = protocol.JSON(`{"type":"object","properties":{},"additionalProperties":false}`)
		b.step(b.open(wire))
		b.has(0, `"effort":"low"`, `tokens":500`, `"json_schema"`, "!web_search")
		if b.Requests()[0].NoCalls == (wire == "messages") {
			t.Errorf("tool_choice in %s", b.body(0))
		}
	})
}

func TestASchemaThatCannotBeEnforcedLeavesThePrefixAlone(t *testing.T) {
	b := play(t, replies(scripted.Reply{Text: "{}"}, scripted.Reply{}))
	b.add(user("Go."))
	b.req.OutputSchema = protocol.JSON(`{"type":"object","minProperties":1}`)
	b.step(b.open("messages"))
	b.add(user("Now in prose."))
	b.req.OutputSchema = nil
	b.step(b.open("messages")) // as after a resume
	b.has(0, "!minProperties", "!json_schema")
}

func TestImages(t *testing.T) {
	var wide bytes.Buffer
	if err := png.Encode(&wide, image.NewGray(image.Rect(0, 0, 8000, 40))); err != nil {
		t.Fatal(err)
	}
	onEachWire(t, func(t *testing.T, wire string) {
		b := play(t, replies(twoCalls, scripted.Reply{}))
		m := b.open(wire)
		b.add(&protocol.Message{Role: protocol.RoleUser, Images: []protocol.Image{{Data: wide.Bytes()}, {Data: wide.Bytes()[:100]}}})
		b.step(m)
		b.req.History[2].Images = []protocol.Image{{Data: wide.Bytes()}}
		b.step(m)
		b.has(0, "image/png", "it is damaged")
		if told := fmt.Sprint(b.Requests()[1].New); !strings.Contains(told, "[image]") {
			t.Errorf("a tool's image was sent as %s", told)
		}
	})
}

func TestTheServersQuirksAreLearnt(t *testing.T) {
	var dot bytes.Buffer
	if err := png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ wire, refusal, after string }{
		{"chat", "image input is not supported - hint: mmproj", "cannot see images"},
		{"chat", "Conversation roles must alternate user/assistant", `"One.\n\nTwo."`},
		{"responses", "The encrypted content for item rs_1 could not be verified.", "!sealed"},
		{"responses", "Your organization must be verified to generate reasoning summaries.", `!"summary":"auto"`},
		{"messages", "messages.1: Invalid `signature` in `thinking` block", "!signature"},
	} {
		b := play(t, replies(twoCalls, scripted.Reply{Status: 400, Body: c.refusal}, scripted.Reply{Rewrite: true}, scripted.Reply{Status: 500, Body: c.refusal}))
		m := b.open(c.wire)
		b.add(&protocol.Message{Role: protocol.RoleUser, Images: []protocol.Image{{Data: dot.Bytes()}}})
		b.step(m)
		b.add(user("One."), user("Two."))
		b.step(m)
		b.has(2, c.after)
		b.add(user("Three."))
		if _, err := m.Stream(t.Context(), b.req, func(model.Progress) {}); err == nil || b.retries != 1 {
			t.Errorf("%s: a second refusal gave %v, after %d retries", c.refusal, err, b.retries)
		}
	}
}

func TestTextAloneIsInsistedOn(t *testing.T) {
	b := play(t, replies(twoCalls, scripted.Reply{Text: "A summary."}))
	b.add(user("Sum up."))
	b.req.NoCalls = true
	if text := b.step(b.open("messages")).Message.Text; text != "A summary." || !b.Requests()[1].NoCalls {
		t.Errorf("got %q for %s", text, b.body(1))
	}
}

func TestWebSearch(t *testing.T) {
	for wire, script := range map[string][]scripted.Reply{
		"responses": {{Search: "go", Text: "Found."}, {}},
		"messages":  {{Reasoning: "Look.", Search: "go", Finish: "pause_turn"}, {Reasoning: "See.", Text: "Found."}, {}},
	} {
		b := play(t, replies(script...))
		b.settings.WebSearch = "live"
		m := b.open(wire)
		b.add(user("Go."))
		if reply := b.step(m); reply.Message.Text != "Found." || !slices.Equal(b.searches, []string{"go"}) || reply.Usage.Cost < 0.01 {
			t.Errorf("%s: got %+v after %q", wire, reply, b.searches)
		}
		b.add(user("More."))
		b.step(m)
		b.has(len(script)-1, `"web_search"`, `"query":"go"`)
	}
}

func TestFaultsOnEachWire(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire string) {
		t.Parallel()
		b := play(t, scripted.Script{Window: 1000, Replies: []scripted.Reply{
			{Text: "Lost.", Break: scripted.Drop}, {Text: "Kept."}, {Status: 429, Body: `{"error":{"code":"insufficient_quota"}}`}, {Finish: "content_filter"},
		}})
		m := b.open(wire)
		b.add(user("Go."))
		if text := b.step(m).Message.Text; text != "Kept." || b.retries != 1 {
			t.Errorf("got %q after %d retries", text, b.retries)
		}
		for _, want := range []string{"is spent", "content filter", "does not fit"} {
			b.add(user(strings.Repeat("word ", 250)))
			if _, err := m.Stream(t.Context(), b.req, func(model.Progress) {}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	})
}

func TestASocketThatKeepsBreakingGivesWayToHTTP(t *testing.T) {
	t.Parallel()
	broken := scripted.Reply{Text: "Lost.", Break: scripted.Drop}
	b := play(t, replies(broken, broken, scripted.Reply{Text: "Kept."}))
	m := b.open("socket")
	m.Warm(b.req)
	b.add(user("Go."))
	b.step(m)
	b.has(0, `"previous_response_id":"resp_warm"`, `!"stream"`)
	b.has(1, "!previous_response_id", "response.create")
	b.has(2, `"stream":true`)
}

func TestTheProvidersOwnCompaction(t *testing.T) {
	b := play(t, replies(twoCalls, scripted.Reply{Text: "opaque"}, scripted.Reply{Text: "a", Rewrite: true}, scripted.Reply{}))
	m := b.open("socket")
	b.add(user("Go."))
	b.step(m)
	compacted, err := m.Compact(t.Context(), b.req)
	if err != nil || compacted.Usage.Cost == 0 {
		t.Fatalf("got %+v, %v", compacted, err)
	}
	notice := []*protocol.Message{{Role: protocol.RoleNotice, Text: "plain words", Native: compacted.Message.Native}}
	b.req.History = notice
	b.step(m)
	b.has(2, "sealed:opaque", "!plain words", "!previous_response_id")
	b.req.History, m = notice, b.open("messages")
	b.step(m)
	b.has(3, "!sealed", "plain words")
	if _, err := m.Compact(t.Context(), b.req); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("Messages compacts: %v", err)
	}
}
