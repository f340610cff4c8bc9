package adapters

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

// responseBody is a finished response, or a compaction.
type responseBody struct {
	ID         string          `json:"id"`
	Status     string          `json:"status"`
	Output     json.RawMessage `json:"output"`
	Error      json.RawMessage `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input        int `json:"input_tokens"`
		Output       int `json:"output_tokens"`
		InputDetails struct {
			Cached     int `json:"cached_tokens"`
			CacheWrite int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		OutputDetails struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"output_tokens_details"`
	} `json:"usage"`
}

func (r *responseBody) usage() protocol.Usage {
	u := r.Usage
	return protocol.Usage{
		InputTokens: u.Input, CachedInputTokens: u.InputDetails.Cached, CacheWriteInputTokens: u.InputDetails.CacheWrite,
		OutputTokens: u.Output, ReasoningOutputTokens: u.OutputDetails.Reasoning, TotalTokens: u.Input + u.Output,
	}
}

// responsesDecoder assembles one Responses reply.
type responsesDecoder struct {
	draft
	items []domain.Fields
	calls []domain.Fragment
	// said is how much of the text belongs to items that are done.
	said int
	end  *responseBody
	// verbatim says that the reply, when it is sent back, is all that the server made and no less.
	verbatim bool
}

func (*responses) decoder(d draft) decoder { return &responsesDecoder{draft: d} }

func (d *responsesDecoder) event(data []byte) (bool, error) {
	// Events of other types may use these names for other things, so a field of the wrong kind is no fault.
	var event struct {
		Type     string        `json:"type"`
		Delta    string        `json:"delta"`
		Item     domain.Fields `json:"item"`
		Response *responseBody `json:"response"`
		Error    any           `json:"error"`
	}
	if string(data) == "[DONE]" {
		return true, nil
	}
	if err := json.Unmarshal(data, &event); event.Type == "error" || event.Type == "" && (err != nil || event.Error != nil) {
		return false, domain.Diagnose(http.StatusOK, data)
	}
	switch event.Type {
	case "response.output_text.delta", "response.refusal.delta":
		d.sayInItem(event.Delta)
	case "response.reasoning_summary_part.added":
		if len(d.reasoning) > 0 {
			d.think("\n\n")
		}
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		d.think(event.Delta)
	case "response.function_call_arguments.delta", "response.custom_tool_call_input.delta":
		d.observe(model.Progress{})
	case "response.output_item.done":
		d.add(event.Item)
	case "response.failed":
		if event.Response != nil && len(event.Response.Error) > len("null") {
			return false, domain.Diagnose(http.StatusOK, event.Response.Error)
		}
		return false, domain.Faultf(domain.Passing, "the response failed, and the server gave no cause")
	case "response.completed", "response.incomplete":
		d.end = cmp.Or(event.Response, &responseBody{})
		d.end.Status = strings.TrimPrefix(event.Type, "response.")
		var items []domain.Fields
		if len(d.items) == 0 && json.Unmarshal(d.end.Output, &items) == nil {
			for _, item := range items {
				d.add(item)
			}
		}
		return true, nil
	}
	return false, nil
}

// sayInItem keeps a blank line between the texts of two items.
func (d *responsesDecoder) sayInItem(text string) {
	if text != "" && d.said > 0 && d.said == len(d.text) {
		text = "\n\n" + text
	}
	d.say(text)
}

func (d *responsesDecoder) add(item domain.Fields) {
	d.parts++
	d.hold(item)
	switch kind := textOf(item, "type"); kind {
	case "":
		return
	case "message":
		var parts []struct{ Text, Refusal string }
		if d.said == len(d.text) && json.Unmarshal(item["content"], &parts) == nil { // it came without deltas
			for _, part := range parts {
				d.sayInItem(part.Text + part.Refusal)
			}
		}
		d.said = len(d.text)
	case "web_search_call":
		var action struct {
			Query, URL string
			Queries    []string
		}
		_ = json.Unmarshal(item["action"], &action) // a search without its query is still a search
		d.observe(model.Progress{Search: cmp.Or(strings.Join(action.Queries, "; "), action.Query, action.URL, "(the web)")})
	case "function_call", "custom_tool_call":
		arguments := []byte(textOf(item, "arguments"))
		if kind == "custom_tool_call" {
			arguments = slices.Concat([]byte(`{"input":`), quoted(textOf(item, "input")), []byte("}"))
		}
		if textOf(item, "status") == "incomplete" {
			arguments = bytes.TrimSuffix(bytes.TrimSpace(arguments), []byte("}")) // so that it counts as cut
		}
		d.calls = append(d.calls, domain.Fragment{ID: textOf(item, "call_id"), Name: textOf(item, "name"), Arguments: arguments})
		for _, name := range []string{"arguments", "input", "call_id", "name"} {
			delete(item, name)
		}
	}
	d.items = append(d.items, item)
}

func (d *responsesDecoder) whole() bool { return d.end != nil }

func (d *responsesDecoder) reply() (model.Reply, error) {
	if d.end == nil {
		return model.Reply{}, domain.Faultf(domain.Passing, "the stream ended without a reply")
	}
	if d.end.Incomplete.Reason == "content_filter" {
		return model.Reply{}, filtered()
	}
	cut := d.end.Status == "incomplete"
	calls, _, err := domain.Whole(d.calls).Finish(d.req.History, cut)
	if err != nil {
		return model.Reply{}, err
	}
	d.verbatim = !cut && d.said == len(d.text) && slices.EqualFunc(calls, d.calls, func(call protocol.ToolCall, f domain.Fragment) bool {
		return domain.FitName(call.ID, maxCallID) == f.ID
	})
	if d.said < len(d.text) {
		d.items = append(d.items, saidItem(string(d.text[d.said:])))
	}
	// Reasoning is refused without the item that followed it.
	for len(d.items) > 0 && textOf(d.items[len(d.items)-1], "type") == "reasoning" {
		d.items, d.verbatim = d.items[:len(d.items)-1], false
	}
	message, err := d.message(calls, responsesNative{d.items})
	return model.Reply{Message: message, Cut: cut, Usage: d.end.usage()}, err
}
