package adapters_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

func TestAnExpiredWebSocketIsReplacedUnseen(t *testing.T) {
	const done = `{"type":"response.completed","response":{"id":"r","output":[{"type":"message","content":[{"text":"fine"}]}]}}`
	frames := make(chan string, 4)
	answer := func(events ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			conn, err := websocket.Accept(w, r, nil)
			if err != nil {
				return
			}
			defer func() { _ = conn.CloseNow() }()
			for _, event := range events {
				_, frame, _ := conn.Read(t.Context())
				frames <- string(frame)
				_ = conn.Write(t.Context(), websocket.MessageText, []byte(event))
			}
		}
	}
	p := serve(t, answer(done, `{"type":"error","status":400,"error":{"code":"websocket_connection_limit_reached"}}`), answer(done), answer(done))
	m := open(t, "a/m", model.Provider{BaseURL: p.url, Wire: "responses", WebSocket: new(true)})
	req := ask()
	for range 3 {
		req.History = append(req.History, mustStream(t, m, req).Message, &protocol.Message{Role: protocol.RoleUser, Text: "More."})
	}
	for i, whole := range []bool{true, false, true, true} {
		if frame := <-frames; strings.Contains(frame, "Go.") != whole || strings.Contains(frame, "previous_response_id") == whole {
			t.Errorf("frame %d is %s", i+1, frame)
		}
	}
}

func TestARefusedWebSocketFallsBackAtOnce(t *testing.T) {
	done := respond(http.StatusOK, `data: {"type":"response.completed","response":{}}`+"\n\n")
	p := serve(t, respond(http.StatusUpgradeRequired, ""), done, done)
	m := open(t, "a/m", model.Provider{BaseURL: p.url, Wire: "responses", WebSocket: new(true)})
	mustStream(t, m, ask())
	mustStream(t, m, ask())
	if requests, _ := p.seen(); len(requests) != 3 || requests[0].Header.Get("Upgrade") != "websocket" {
		t.Errorf("%d requests", len(requests))
	}
}
