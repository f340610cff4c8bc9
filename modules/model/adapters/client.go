package adapters

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/model/app"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const (
	defaultIdle = 5 * time.Minute
	warmTime    = 10 * time.Second
	maxPauses   = 20
)

// client is one thread's model.Model.
type client struct {
	app.Retrier
	*transcript
	endpoint *endpoint
	socket   *socket // nil without WebSocket

	life context.Context // ends with Close
	end  context.CancelFunc
}

func newClient(c *choice, web *http.Client) *client {
	var format wire
	at := c.at
	switch c.Wire {
	case "ollama":
		format, at = ollama{chat{c}}, c.own
	case "responses":
		format = &responses{choice: c}
	case "messages":
		format = messages{c}
	default:
		format = chat{c}
	}
	m := &client{transcript: &transcript{choice: c, wire: format}, endpoint: &endpoint{service: c.service, web: web, url: at(format.path())}}
	if c.traits.Vision != nil && !*c.traits.Vision {
		m.quirks = domain.NoImages
	}
	m.Retrier = app.Retrier{
		Model: c.info(), Attempt: m.attempt, KeySource: c.keySource, Secrets: c.secrets(),
		Idle: cmp.Or(time.Duration(c.IdleTimeoutMs)*time.Millisecond, defaultIdle),
	}
	m.life, m.end = context.WithCancel(context.Background())
	if c.Wire == "responses" && isSet(c.WebSocket) {
		m.socket = newSocket(m.life, m.endpoint, m.transcript)
	}
	return m
}

func (m *client) Encode(req model.Request) ([]byte, error) {
	request, err := m.encode(req, nil)
	return bytes.Join(request.body, nil), err
}

func (m *client) Warm(req model.Request) {
	switch {
	case m.socket != nil:
		m.socket.warm(req)
	case m.base.Scheme == "https":
		go m.endpoint.connect(m.life)
	}
}

func (m *client) Close() error {
	m.end()
	return nil
}

func (m *client) attempt(ctx context.Context, req model.Request, observe func(model.Progress), alive func()) (model.Reply, error) {
	searches := 0
	reply, err := m.converse(ctx, req, func(progress model.Progress) {
		if progress.Search != "" {
			searches++
		}
		observe(progress)
	}, alive)
	if err == nil && req.NoCalls && len(reply.Message.Calls) > 0 {
		reply, err = model.Reply{}, &domain.Fault{Detail: "the model called a tool when asked for text", Quirk: domain.CallsAnyway}
	}
	switch fault, ok := errors.AsType[*domain.Fault](err); {
	case ok && fault.Quirk != 0:
		if fault.Kind = domain.Refused; m.adopt(fault.Quirk) {
			fault.Kind, fault.Wait = domain.Passing, time.Millisecond
		}
	case ok && fault.Kind == domain.Overflow && m.server == "ollama":
		fault.Detail += "; raise OLLAMA_CONTEXT_LENGTH, or the model's context_window in the settings"
	}
	if m.traits.Price != nil {
		reply.Usage.Cost += float64(searches) * domain.SearchPrice
	}
	return reply, err
}

// converse gets one whole reply, by asking again for as long as the server pauses it.
func (m *client) converse(ctx context.Context, req model.Request, observe func(model.Progress), alive func()) (model.Reply, error) {
	request, err := m.encode(req, nil)
	if err != nil {
		return model.Reply{}, err
	}
	begin := draft{name: m.name, req: req, prefix: request.sum, observe: observe}
	if m.socket != nil {
		if reply, err := m.socket.stream(ctx, begin, alive); !errors.Is(err, errNoSocket) {
			return m.settle(reply, request), err
		}
	}
	decoder, history := m.wire.decoder(begin), slices.Clip(req.History)
	var before protocol.Usage
	for range maxPauses {
		if err := m.endpoint.stream(ctx, req.ThreadID, request.body, decoder, alive); err != nil {
			return model.Reply{}, err
		}
		reply, err := decoder.reply()
		if err != nil {
			return model.Reply{}, err
		}
		// Each part's input holds the parts before it, so tokens that added up would overstate the history.
		reply = m.settle(reply, request)
		reply.Usage.Cost += before.Cost
		if paused, ok := decoder.(*messagesDecoder); !ok || !paused.resume() {
			return reply, nil
		}
		before, req.History = reply.Usage, append(history, reply.Message)
		if request, err = m.encode(req, nil); err != nil {
			return model.Reply{}, err
		}
	}
	return model.Reply{}, domain.Faultf(domain.Refused, "the server paused the reply %d times", maxPauses)
}

// settle gives a reply's calls their tools' own names, and its usage a price.
func (m *client) settle(reply model.Reply, request encoded) model.Reply {
	if reply.Message == nil {
		return reply
	}
	for i, call := range reply.Message.Calls {
		reply.Message.Calls[i].Name = cmp.Or(request.names[call.Name], call.Name)
	}
	if m.traits.Price != nil && reply.Usage.Cost == 0 {
		reply.Usage.Cost = domain.Cost(*m.traits.Price, reply.Usage)
	}
	return reply
}
