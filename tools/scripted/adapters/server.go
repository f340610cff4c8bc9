// Package adapters serves a script over HTTP.
package adapters

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
	"github.com/lintel/lintel/tools/scripted/domain"
)

type server struct {
	url     string
	http    *http.Server
	replies []scripted.Reply

	mu       sync.Mutex
	played   int
	requests []scripted.Request
	threads  map[string]*domain.Thread // by Session-Id header
	faults   []error
}

// Start plays the replies, one to a request and in order, on a free loopback port.
func Start(replies ...scripted.Reply) (scripted.Server, error) {
	for i, reply := range replies {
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
	s := &server{url: "http://" + listener.Addr().String() + "/v1", replies: replies, threads: map[string]*domain.Thread{}}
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
	err := s.http.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.played < len(s.replies) {
		err = errors.Join(err, fmt.Errorf("only %d of %d replies were asked for", s.played, len(s.replies)))
	}
	return errors.Join(errors.Join(s.faults...), err)
}

func (s *server) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client left
	}
	n, accepted, err := s.accept(r, body)
	if err != nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(map[string]any{"error": map[string]string{"message": "scripted model: " + err.Error()}})
		return
	}
	reply := s.replies[n-1]
	if reply.Status != 0 || reply.Body != "" {
		play(w, r, reply, []string{reply.Body})
	} else {
		play(w, r, reply, domain.ChatEvents(n, accepted, reply))
	}
}

// accept records a request, and returns the number of its reply, from 1.
func (s *server) accept(r *http.Request, body []byte) (int, domain.Accepted, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := r.Header.Get("Session-Id")
	if s.threads[id] == nil {
		s.threads[id] = &domain.Thread{}
	}
	var accepted domain.Accepted
	var err error
	switch route := r.Method + " " + r.URL.Path; route {
	case "POST /v1/chat/completions":
		accepted, err = s.threads[id].AcceptChat(body)
	default:
		err = fmt.Errorf("nothing is served at %s", route)
	}
	s.requests = append(s.requests, scripted.Request{Header: r.Header, Body: body, New: accepted.New})
	if err == nil && s.played == len(s.replies) {
		err = fmt.Errorf("the script has ended, but the client sent %.300q", accepted.New)
	}
	if err != nil {
		s.faults = append(s.faults, fmt.Errorf("request %d: %w", len(s.requests), err))
		return 0, accepted, err
	}
	s.played++
	return s.played, accepted, nil
}

func play(w http.ResponseWriter, r *http.Request, reply scripted.Reply, events []string) {
	if reply.Arrived != nil {
		close(reply.Arrived)
	}
	if reply.Gate != nil {
		select {
		case <-reply.Gate:
		case <-r.Context().Done():
			return
		}
	}
	status := cmp.Or(reply.Status, http.StatusOK)
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusOK {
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
