package adapters

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

type chatChunk struct {
	Error   any    `json:"error"`
	Object  string `json:"object"`
	Choices []struct {
		Delta        chatDelta `json:"delta"`
		FinishReason string    `json:"finish_reason"`
	} `json:"choices"`
	Usage *chatUsage `json:"usage"`
}

type chatDelta struct {
	Content          string          `json:"content"`
	Refusal          string          `json:"refusal"`
	ReasoningContent string          `json:"reasoning_content"`
	Reasoning        string          `json:"reasoning"`
	ReasoningDetails []domain.Fields `json:"reasoning_details"`
	ToolCalls        []domain.Fields `json:"tool_calls"`
}

type chatUsage struct {
	Prompt        int `json:"prompt_tokens"`
	Completion    int `json:"completion_tokens"`
	CacheHit      int `json:"prompt_cache_hit_tokens"` // DeepSeek's
	Cost          any `json:"cost"`                    // OpenRouter's, in US dollars
	PromptDetails struct {
		Cached     int `json:"cached_tokens"`
		CacheWrite int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

// chatDecoder assembles one Chat Completions reply.
type chatDecoder struct {
	draft
	calls  domain.Calls
	native chatNative
	usage  chatUsage
	finish string
}

func (chat) decoder(d draft) decoder { return &chatDecoder{draft: d} }

func (d *chatDecoder) event(data []byte) (bool, error) {
	if string(data) == "[DONE]" {
		return true, nil
	}
	var chunk chatChunk
	if err := json.Unmarshal(data, &chunk); err != nil || chunk.Error != nil || chunk.Object == "error" {
		return false, domain.Diagnose(http.StatusOK, data)
	}
	if chunk.Usage != nil {
		d.usage = *chunk.Usage
	}
	for _, choice := range chunk.Choices {
		if err := d.add(choice.Delta); err != nil {
			return false, err
		}
		d.finish = cmp.Or(choice.FinishReason, d.finish)
	}
	return false, nil
}

func (d *chatDecoder) add(delta chatDelta) error {
	if reasoning := cmp.Or(delta.ReasoningContent, delta.Reasoning); reasoning != "" {
		d.native.ReasoningField = "reasoning_content"
		if delta.ReasoningContent == "" {
			d.native.ReasoningField = "reasoning"
		}
		d.think(reasoning)
	}
	for _, detail := range delta.ReasoningDetails {
		if len(detail) > 0 {
			d.native.Details = append(d.native.Details, detail)
			d.held += 64 + len(detail["text"]) + len(detail["summary"]) + len(detail["data"]) // one may come with each token
		}
	}
	d.say(delta.Content + delta.Refusal)
	for _, fields := range delta.ToolCalls {
		fragment, err := chatFragment(fields)
		if err != nil {
			return err
		}
		d.hold(fragment.Extra)
		d.held, d.parts = d.held+len(fragment.Arguments), d.calls.Add(fragment)
		if d.parts > maxParts {
			break
		}
		d.observe(model.Progress{})
	}
	return nil
}

func chatFragment(fields domain.Fields) (domain.Fragment, error) {
	take := func(name string, into any) error {
		value, ok := fields[name]
		if !ok {
			return nil
		}
		delete(fields, name)
		return json.Unmarshal(value, into)
	}
	var fragment domain.Fragment
	var function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	if err := errors.Join(take("index", &fragment.Index), take("id", &fragment.ID), take("function", &function)); err != nil {
		return fragment, domain.Faultf(domain.Passing, "cannot read a tool call: %v", err)
	}
	var arguments string
	if json.Unmarshal(function.Arguments, &arguments) != nil {
		arguments = strings.ToValidUTF8(string(function.Arguments), "\uFFFD") // an object in place of its text
	}
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool { return name == "type" || string(value) == "null" })
	fragment.Name, fragment.Arguments, fragment.Extra = function.Name, []byte(arguments), fields
	return fragment, nil
}

func (d *chatDecoder) whole() bool { return d.finish != "" }

func (d *chatDecoder) reply() (model.Reply, error) {
	cut := false
	switch d.finish {
	case "length", "model_length", "model_context_window_exceeded":
		cut = true
	case "error", "abort", "network_error", "insufficient_system_resource":
		return model.Reply{}, domain.Faultf(domain.Passing, "the server broke off the reply (%s)", d.finish)
	case "content_filter", "sensitive":
		return model.Reply{}, filtered()
	}
	// Without a finish reason, nothing says that broken arguments are the model's own.
	calls, extras, err := d.calls.Finish(d.req.History, cut || d.finish == "")
	if err != nil {
		return model.Reply{}, err
	}
	if d.finish == "" && len(d.text) == 0 && len(calls) == 0 {
		return model.Reply{}, domain.Faultf(domain.Passing, "the stream ended without a reply")
	}
	d.native.Calls, d.native.Details, d.native.Prefix = extras, joinDetails(d.native.Details), d.prefix
	var native any
	if d.native.ReasoningField != "" || len(d.native.Details) > 0 || len(extras) > 0 {
		native = d.native
	}
	message, err := d.message(calls, native)
	cost, _ := d.usage.Cost.(float64)
	return model.Reply{Message: message, Cut: cut, Usage: protocol.Usage{
		InputTokens:           d.usage.Prompt,
		CachedInputTokens:     max(d.usage.PromptDetails.Cached, d.usage.CacheHit),
		CacheWriteInputTokens: d.usage.PromptDetails.CacheWrite,
		OutputTokens:          d.usage.Completion,
		ReasoningOutputTokens: d.usage.CompletionDetails.Reasoning,
		TotalTokens:           d.usage.Prompt + d.usage.Completion,
		Cost:                  cost,
	}}, err
}
