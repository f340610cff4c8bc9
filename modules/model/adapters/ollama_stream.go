package adapters

import (
	"encoding/json"
	"net/http"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

type ollamaChunk struct {
	Error   any `json:"error"`
	Message struct {
		Content   string          `json:"content"`
		Thinking  string          `json:"thinking"`
		ToolCalls []domain.Fields `json:"tool_calls"`
	} `json:"message"`
	Done   bool   `json:"done"`
	Reason string `json:"done_reason"`
	Input  int    `json:"prompt_eval_count"`
	Output int    `json:"eval_count"`
}

// ollamaDecoder assembles one reply, whose calls each come whole.
type ollamaDecoder struct {
	draft
	calls []domain.Fragment
	last  ollamaChunk
}

func (ollama) decoder(d draft) decoder { return &ollamaDecoder{draft: d} }

func (d *ollamaDecoder) event(data []byte) (bool, error) {
	d.last = ollamaChunk{}
	if err := json.Unmarshal(data, &d.last); err != nil || d.last.Error != nil {
		return false, domain.Diagnose(http.StatusOK, data)
	}
	d.think(d.last.Message.Thinking)
	d.say(d.last.Message.Content)
	for _, fields := range d.last.Message.ToolCalls {
		call, err := chatFragment(fields)
		if err != nil {
			return false, err
		}
		call.Extra = nil
		d.calls = append(d.calls, call)
		d.held, d.parts = d.held+len(call.ID)+len(call.Name)+len(call.Arguments), len(d.calls)
		d.observe(model.Progress{})
	}
	return d.last.Done, nil
}

func (d *ollamaDecoder) whole() bool { return d.last.Done }

func (d *ollamaDecoder) reply() (model.Reply, error) {
	calls, _, err := domain.Whole(d.calls).Finish(d.req.History, false)
	if err != nil {
		return model.Reply{}, err
	}
	var native any
	if len(d.reasoning) > 0 {
		native = object{} // it says only whose reasoning this is
	}
	message, err := d.message(calls, native)
	usage := protocol.Usage{InputTokens: d.last.Input, OutputTokens: d.last.Output, TotalTokens: d.last.Input + d.last.Output}
	return model.Reply{Message: message, Cut: d.last.Reason == "length", Usage: usage}, err
}
