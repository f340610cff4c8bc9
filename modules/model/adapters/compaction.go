package adapters

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

func (m *client) Compact(ctx context.Context, req model.Request) (model.Reply, error) {
	if m.Wire != "responses" || m.preset.Name != "openai" {
		return model.Reply{}, errors.ErrUnsupported
	}
	req.Tools, req.OutputSchema = nil, nil
	// A transcript of its own leaves the thread's as it is, should this fail.
	apart := &transcript{choice: m.choice, wire: &responses{choice: &choice{}}}
	request, err := apart.encode(req, func(fields object, entries []entry) []entry {
		key := fields["prompt_cache_key"]
		clear(fields)
		fields["model"], fields["prompt_cache_key"] = m.id, key
		return entries
	})
	if err != nil {
		return model.Reply{}, err
	}
	retrier, absent := m.Retrier, false
	retrier.Attempt = func(ctx context.Context, _ model.Request, _ func(model.Progress), _ func()) (model.Reply, error) {
		response, err := m.endpoint.post(ctx, m.endpoint.url.JoinPath("compact"), req.ThreadID, request.body)
		if err != nil {
			return model.Reply{}, err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			absent = slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, response.StatusCode)
			return model.Reply{}, m.endpoint.refusal(response)
		}
		var body responseBody
		var native responsesNative
		if err := json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&body); err != nil {
			return model.Reply{}, domain.Faultf(domain.Passing, "cannot read the compaction: %v", err)
		}
		if json.Unmarshal(body.Output, &native.Items) != nil || len(native.Items) == 0 {
			return model.Reply{}, domain.Faultf(domain.Refused, "the compaction is empty")
		}
		message, err := (&draft{name: m.name}).message(nil, native)
		message.Role = protocol.RoleNotice
		return m.settle(model.Reply{Message: message, Usage: body.usage()}, request), err
	}
	reply, err := retrier.Stream(ctx, req, func(model.Progress) {})
	if absent {
		return model.Reply{}, errors.ErrUnsupported
	}
	return reply, err
}
