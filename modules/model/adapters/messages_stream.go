package adapters

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

type messagesUsage struct {
	Input         int `json:"input_tokens"`
	CacheWrite    int `json:"cache_creation_input_tokens"`
	CacheRead     int `json:"cache_read_input_tokens"`
	Output        int `json:"output_tokens"`
	OutputDetails struct {
		Thinking int `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

type messagesEvent struct {
	Type  string        `json:"type"`
	Index int           `json:"index"`
	Block domain.Fields `json:"content_block"`
	Delta struct {
		Text       string          `json:"text"`
		Thinking   string          `json:"thinking"`
		Signature  string          `json:"signature"`
		JSON       string          `json:"partial_json"`
		Citation   json.RawMessage `json:"citation"`
		StopReason string          `json:"stop_reason"`
	} `json:"delta"`
	Message struct {
		Usage messagesUsage `json:"usage"`
	} `json:"message"`
	Usage messagesUsage `json:"usage"`
	Error any           `json:"error"`
}

// block is a content block as it started, and what has been streamed into it.
type block struct {
	fields             domain.Fields
	kind               string
	content, signature []byte
	citations          []json.RawMessage
}

// messagesDecoder assembles one Messages reply, which takes several streams if the server pauses.
type messagesDecoder struct {
	draft
	signs  bool // the server refuses thinking that has no signature
	blocks []*block
	open   map[int]*block
	usage  messagesUsage
	stop   string
}

func (w messages) decoder(d draft) decoder {
	return &messagesDecoder{draft: d, signs: w.family == domain.Claude, open: map[int]*block{}}
}

func (d *messagesDecoder) event(data []byte) (bool, error) {
	var event messagesEvent
	if string(data) == "[DONE]" {
		return true, nil
	}
	if err := json.Unmarshal(data, &event); event.Type == "error" || event.Type == "" && (err != nil || event.Error != nil) {
		return false, domain.Diagnose(http.StatusOK, data)
	}
	switch b := d.open[event.Index]; event.Type {
	case "message_start":
		d.usage = event.Message.Usage
	case "content_block_start":
		if b = (&block{fields: event.Block, kind: textOf(event.Block, "type")}); b.kind != "" {
			d.blocks, d.open[event.Index], d.parts = append(d.blocks, b), b, d.parts+1
			d.hold(b.fields)
			d.grow(b, textOf(b.fields, "text"), textOf(b.fields, "thinking"), "")
		}
	case "content_block_delta":
		if b == nil {
			return false, domain.Faultf(domain.Passing, "the stream adds to a block that it has not started")
		}
		d.grow(b, event.Delta.Text, event.Delta.Thinking, event.Delta.JSON)
		b.signature = append(b.signature, event.Delta.Signature...)
		d.held += len(event.Delta.JSON) + len(event.Delta.Signature) + len(event.Delta.Citation)
		if event.Delta.Citation != nil {
			b.citations = append(b.citations, event.Delta.Citation)
		}
	case "content_block_stop":
		var input struct{ Query string }
		if b != nil && b.kind == "server_tool_use" && json.Unmarshal(b.input(), &input) == nil && input.Query != "" {
			d.observe(model.Progress{Search: input.Query})
		}
	case "message_delta":
		u, was := event.Usage, d.usage // the counts are totals, and may be left out
		if u.Input+u.CacheRead+u.CacheWrite > 0 {
			d.usage.Input, d.usage.CacheRead, d.usage.CacheWrite = u.Input, cmp.Or(u.CacheRead, was.CacheRead), cmp.Or(u.CacheWrite, was.CacheWrite)
		}
		d.usage.Output, d.usage.OutputDetails = cmp.Or(u.Output, was.Output), cmp.Or(u.OutputDetails, was.OutputDetails)
		d.stop = cmp.Or(event.Delta.StopReason, d.stop)
	case "message_stop":
		return true, nil
	}
	return false, nil
}

func (d *messagesDecoder) grow(b *block, text, thinking, arguments string) {
	b.content = append(b.content, text+thinking+arguments...)
	d.say(text)
	d.think(thinking)
	if b.kind == "tool_use" {
		d.observe(model.Progress{})
	}
}

// input is a call's arguments, which some servers send whole at the start of its block.
func (b *block) input() []byte {
	if len(b.content) > 0 || string(b.fields["input"]) == "{}" {
		return b.content
	}
	return bytes.ToValidUTF8(b.fields["input"], []byte("\uFFFD"))
}

func (d *messagesDecoder) whole() bool { return d.stop != "" }

// resume says whether the server has paused, and gets ready for the rest of the reply.
func (d *messagesDecoder) resume() bool {
	if d.stop != "pause_turn" {
		return false
	}
	d.stop, d.open = "", map[int]*block{}
	return true
}

func (d *messagesDecoder) reply() (model.Reply, error) {
	switch d.stop {
	case "refusal", "sensitive":
		return model.Reply{}, filtered()
	case "":
		return model.Reply{}, domain.Faultf(domain.Passing, "the stream ended without a reply")
	case "model_context_window_exceeded":
		return model.Reply{}, domain.Faultf(domain.Overflow, "the window filled up during the reply")
	}
	cut := d.stop == "max_tokens"
	blocks, fragments := d.finish(cut)
	calls, _, err := domain.Whole(fragments).Finish(d.req.History, cut)
	if err != nil {
		return model.Reply{}, err
	}
	var native any
	if slices.ContainsFunc(d.blocks, func(b *block) bool { return b.kind != "text" && b.kind != "tool_use" }) {
		native = messagesNative{blocks, d.prefix}
	}
	message, err := d.message(calls, native)
	u := d.usage
	input := u.Input + u.CacheRead + u.CacheWrite
	return model.Reply{Message: message, Cut: cut, Usage: protocol.Usage{
		InputTokens: input, CachedInputTokens: u.CacheRead, CacheWriteInputTokens: u.CacheWrite,
		OutputTokens: u.Output, ReasoningOutputTokens: u.OutputDetails.Thinking, TotalTokens: input + u.Output,
	}}, err
}

// finish returns the blocks that the server will take back, and the calls among them.
func (d *messagesDecoder) finish(cut bool) (blocks []domain.Fields, calls []domain.Fragment) {
	for i, b := range d.blocks {
		fields := maps.Clone(b.fields)
		switch b.kind {
		case "text":
			if strings.TrimSpace(string(b.content)) == "" {
				continue
			}
			if fields["text"] = quoted(string(b.content)); len(b.citations) > 0 {
				fields["citations"], _ = marshal(b.citations) // each came as JSON
			}
		case "thinking":
			signature := cmp.Or(string(b.signature), textOf(fields, "signature"))
			if signature == "" && d.signs {
				continue
			}
			fields["thinking"], fields["signature"] = quoted(string(b.content)), quoted(signature)
		case "tool_use":
			calls = append(calls, domain.Fragment{ID: textOf(fields, "id"), Name: textOf(fields, "name"), Arguments: b.input()})
			delete(fields, "input")
		case "server_tool_use":
			if cut && i == len(d.blocks)-1 {
				continue // it will never have a result
			}
			fields["input"] = json.RawMessage(argumentsOf(protocol.ToolCall{Arguments: string(b.input())}))
		}
		blocks = append(blocks, fields)
	}
	for len(blocks) > 0 && isThinking(blocks[len(blocks)-1]) {
		blocks = blocks[:len(blocks)-1] // a message may not end in thinking
	}
	return blocks, calls
}
