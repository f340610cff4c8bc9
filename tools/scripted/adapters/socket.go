package adapters

import (
	"context"
	"fmt"
	"net/http"

	"github.com/coder/websocket"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
	"github.com/lintel/lintel/tools/scripted/domain"
)

// converse serves the Responses wire over a WebSocket, until the client leaves or the server closes.
func (s *server) converse(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	ctx, left := context.WithCancel(s.life)
	defer left()
	frames := make(chan []byte)
	go func() {
		defer left()
		for {
			_, frame, err := conn.Read(ctx)
			if err != nil {
				return
			}
			select {
			case frames <- frame:
			case <-ctx.Done():
			}
		}
	}()
	var socket domain.Socket
	for {
		select {
		case <-ctx.Done():
			return
		case frame := <-frames:
			reply, events := s.answerFrame(&socket, r, frame)
			if !admit(ctx, reply) {
				return
			}
			for _, event := range events {
				if conn.Write(ctx, websocket.MessageText, []byte(event.Data)) != nil {
					return
				}
			}
			if reply.Break == scripted.Drop {
				return
			}
		}
	}
}

func (s *server) answerFrame(socket *domain.Socket, r *http.Request, frame []byte) (scripted.Reply, []domain.Event) {
	if events := socket.Warm(frame); events != nil {
		return scripted.Reply{}, events
	}
	req := arrival(r)
	req.Body = frame
	accepted, err := socket.Accept(s.thread(req.Thread), frame)
	n, reply := s.choose(domain.Responses, req, accepted, err)
	var events []domain.Event
	switch {
	case len(reply.Body) > len("{}") && reply.Body[0] == '{' && reply.Status != 0:
		events = []domain.Event{{Data: fmt.Sprintf(`{"type":"error","status":%d,%s`, reply.Status, reply.Body[1:])}}
	case reply.Status != 0:
		events = []domain.Event{{Data: fmt.Sprintf(`{"type":"error","status":%d,"error":{"message":%q}}`, reply.Status, reply.Body)}}
	case reply.Body != "":
		events = []domain.Event{{Data: reply.Body}}
	default:
		events = domain.Responses.Events(n, accepted, reply)
	}
	socket.Remember(accepted, events)
	return reply, events
}
