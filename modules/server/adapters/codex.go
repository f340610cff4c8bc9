package adapters

import (
	"encoding/json"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/server/domain/dialect"
)

// codex is a connection's side that speaks to a client of Codex.
type codex struct {
	c *connection

	mu         sync.Mutex
	translator *dialect.Translator
}

func newCodex(c *connection) *codex {
	return &codex{c: c, translator: dialect.New(strings.TrimPrefix(c.server.info.UserAgent, "lintel/"), c.server.info.Cwd)}
}

func (x *codex) greeting() any {
	family, system := "unix", runtime.GOOS
	switch system {
	case "windows":
		family = system
	case "darwin":
		system = "macos"
	}
	return map[string]string{"userAgent": x.c.server.info.UserAgent, "codexHome": x.c.server.home, "platformFamily": family, "platformOs": system}
}

func (x *codex) event(event protocol.Event) []any {
	x.mu.Lock()
	defer x.mu.Unlock()
	if approval, ok := event.Body.(protocol.ApprovalRequested); ok && x.translator.Withholds(event.ThreadID, approval) {
		go func() {
			// It fails if the turn is another client's, who is then the one to answer.
			_, _ = protocol.Call(x.c.ctx, x.c.conn, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: event.ThreadID, ApprovalID: approval.ID, Answer: protocol.Nobody})
		}()
		return nil
	}
	return x.translator.Event(event, time.Now().UnixMilli())
}

func (x *codex) receive(m incoming) error {
	switch m.Method {
	case "":
		x.answer(m)
		return nil
	case "account/read":
		x.c.send(respond(m.ID, map[string]any{"account": nil, "requiresOpenaiAuth": false}, nil))
		return nil
	}
	x.mu.Lock()
	request, err := x.translator.Read(m.Method, m.Params)
	x.mu.Unlock()
	if err != nil {
		return err
	}
	m.Method, m.Params = request.Method, request.Params
	return x.c.dispatch(m, func(params, result any, err error) {
		var after []any
		if err == nil {
			x.mu.Lock()
			result, after = x.translator.Result(request, params, result)
			x.mu.Unlock()
		}
		x.c.send(append([]any{respond(m.ID, result, err)}, after...)...)
	}, x.keepSetup)
}

// keepSetup makes the setup of a turn hold for later turns too, as it does in Codex.
func (x *codex) keepSetup(params any) {
	if turn, ok := params.(protocol.TurnStartParams); ok && turn.Setup != (protocol.Setup{}) {
		_, err := protocol.Call(x.c.ctx, x.c.conn, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: turn.ThreadID, Setup: turn.Setup})
		x.warn(turn.ThreadID, "Later turns keep the earlier setup: ", err)
	}
}

// answer takes the client's answer to a question. An error in its place is a refusal.
func (x *codex) answer(m incoming) {
	var id string
	if json.Unmarshal(m.ID, &id) != nil {
		return
	}
	x.mu.Lock()
	answer, asked := x.translator.Answer(id, m.Result)
	x.mu.Unlock()
	if asked {
		x.c.inOrder("", func() {
			_, err := protocol.Call(x.c.ctx, x.c.conn, protocol.ApprovalAnswer, answer)
			x.warn(answer.ThreadID, "The answer was not taken: ", err)
		})
	}
}

func (x *codex) warn(threadID, what string, err error) {
	if err != nil {
		x.c.send(protocol.Event{ThreadID: threadID, Body: protocol.Warning{Message: what + err.Error()}})
	}
}
