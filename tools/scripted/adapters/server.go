// Package adapters serves a script over HTTP.
package adapters

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
	"github.com/lintel/lintel/tools/scripted/domain"
)

type server struct {
	url    string
	http   *http.Server
	script scripted.Script
	life   context.Context // of its WebSockets
	end    context.CancelFunc

	mu       sync.Mutex
	received int
	played   int
	requests []scripted.Request
	threads  map[string]domain.Thread
	faults   []error
}

// Start plays the replies, one to a request and in order, on a free loopback port.
func Start(replies ...scripted.Reply) (scripted.Server, error) {
	return Serve(scripted.Script{Replies: replies})
}

// Serve plays the script on a free loopback port.
func Serve(script scripted.Script) (scripted.Server, error) {
	for i, reply := range script.Replies {
		if !slices.Contains([]scripted.Break{"", scripted.Drop, scripted.Stall}, reply.Break) {
			return nil, fmt.Errorf("reply %d: break is %q, not drop or stall", i+1, reply.Break)
		}
		if reply.Status != 0 && (reply.Status < 200 || reply.Status > 599) {
			return nil, fmt.Errorf("reply %d: status %d is not from 200 to 599", i+1, reply.Status)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the scripted model: %w", err)
	}
	s := &server{url: "http://" + listener.Addr().String() + "/v1", script: script, threads: map[string]domain.Thread{}}
	s.life, s.end = context.WithCancel(context.Background())
	s.http = &http.Server{Handler: http.HandlerFunc(s.answer)}
	go func() { _ = s.http.Serve(listener) }() // it ends with Close
	return s, nil
}

func (s *server) URL() string { return s.url }

func (s *server) Requests() []scripted.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *server) Close() error {
	s.end()
	err := s.http.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.played < len(s.script.Replies) {
		err = errors.Join(err, fmt.Errorf("only %d of %d replies were asked for", s.played, len(s.script.Replies)))
	}
	return errors.Join(errors.Join(s.faults...), err)
}

func (s *server) answer(w http.ResponseWriter, r *http.Request) {
	wire, ok := map[string]domain.Wire{
		"/v1/chat/completions": domain.Chat, "/v1/messages": domain.Messages,
		"/v1/responses": domain.Responses, "/v1/responses/compact": domain.Compaction,
	}[r.URL.Path]
	switch {
	case r.Method == http.MethodGet && r.URL.Path == "/v1/responses":
		s.converse(w, r)
		return
	case r.Method == http.MethodGet && r.URL.Path == "/v1/models":
		_, _ = io.WriteString(w, `{"object":"list","data":[{"id":"scripted","object":"model","owned_by":"scripted"}]}`)
		return
	case r.Method != http.MethodPost: // a client may ask what kind of server this is
		http.NotFound(w, r)
		return
	}
	req := arrival(r)
	var accepted domain.Accepted
	var err error
	if req.Body, err = io.ReadAll(r.Body); err != nil {
		return // the client left
	}
	switch {
	case !ok:
		err = fmt.Errorf("nothing is served at %s", r.URL.Path)
	case r.URL.Path == "/v1/messages" && r.Header.Get("Anthropic-Version") == "":
		err = errors.New("the anthropic-version header is missing")
	default:
		accepted, err = wire.Accept(s.thread(req.Thread), req.Body)
	}
	n, reply := s.choose(wire, req, accepted, err)
	if reply.Status != 0 || reply.Body != "" {
		play(w, r, reply, []string{reply.Body})
		return
	}
	var texts []string
	for _, event := range wire.Events(n, accepted, reply) {
		switch {
		case r.URL.Path == "/v1/responses/compact":
			w.Header().Set("Content-Type", "application/json")
			texts = append(texts, event.Data)
		case event.Type == "":
			texts = append(texts, "data: "+event.Data+"\n\n")
		default:
			texts = append(texts, "event: "+event.Type+"\ndata: "+event.Data+"\n\n")
		}
	}
	play(w, r, reply, texts)
}

func arrival(r *http.Request) scripted.Request {
	thread := cmp.Or(r.Header.Get("Thread-Id"), r.Header.Get("Session-Id")) // Codex's threads share a session
	return scripted.Request{Path: r.URL.Path, Header: r.Header, Thread: thread, At: time.Now()}
}

func (s *server) thread(id string) domain.Thread {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.threads[id]
}

func refusal(code, message string) scripted.Reply {
	body, _ := json.Marshal(map[string]any{"error": map[string]string{"type": "invalid_request_error", "code": code, "message": message}}) // only strings
	return scripted.Reply{Status: http.StatusBadRequest, Body: string(body)}
}

// choose records a request, and returns its reply with that reply's number, from 1.
func (s *server) choose(wire domain.Wire, req scripted.Request, accepted domain.Accepted, err error) (n int, reply scripted.Reply) {
	req.New, req.Model, req.NoCalls, req.Tokens = accepted.New, accepted.Model, accepted.NoCalls, (accepted.Size+3)/4
	req.Rewrote, req.Overflowed = accepted.Changed != nil, s.script.Window > 0 && req.Tokens > s.script.Window && err == nil
	if s.script.Answer != nil && err == nil && !req.Overflowed {
		reply = s.script.Answer(req)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received++
	if !s.script.Forget {
		s.requests = append(s.requests, req)
	}
	if req.Overflowed {
		return 0, refusal("context_length_exceeded", fmt.Sprintf(wire.Overflow, req.Tokens, s.script.Window))
	}
	if s.played < len(s.script.Replies) {
		reply = s.script.Replies[s.played]
	}
	switch {
	case err != nil:
	case req.Rewrote && !reply.Rewrite:
		err = accepted.Changed
	case s.script.Answer == nil && s.played == len(s.script.Replies):
		err = fmt.Errorf("the script has ended, but the client sent %.300q", accepted.New)
	}
	if err != nil {
		s.faults = append(s.faults, fmt.Errorf("request %d: %w", s.received, err))
		return 0, refusal("invalid_request", "scripted model: "+err.Error())
	}
	s.threads[req.Thread] = accepted.Thread
	s.played++
	return s.played, reply
}

// admit holds a reply at its gate, and says whether the client is still there.
func admit(ctx context.Context, reply scripted.Reply) bool {
	if reply.Arrived != nil {
		close(reply.Arrived)
	}
	if reply.Gate != nil {
		select {
		case <-reply.Gate:
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func play(w http.ResponseWriter, r *http.Request, reply scripted.Reply, events []string) {
	if !admit(r.Context(), reply) {
		return
	}
	status := cmp.Or(reply.Status, http.StatusOK)
	if status != http.StatusOK {
		w.Header().Set("Content-Type", "application/json")
	} else if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	for name, value := range reply.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(status)
	for _, event := range events {
		if _, err := io.WriteString(w, event); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
	}
	switch reply.Break {
	case scripted.Drop:
		panic(http.ErrAbortHandler) // net/http's way to cut a connection
	case scripted.Stall:
		<-r.Context().Done()
	}
}
