// Package scripted is a model server for tests and benchmarks: it plays a list of replies over
// HTTP on loopback, and keeps the requests. No shipped program imports it.
package scripted

import "encoding/json"

// Reply is the answer to one request.
type Reply struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
}

// Call is a tool call in a Reply.
type Call struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// Request is what a client sent.
type Request struct {
	Body []byte
	// New holds the text of each user message and tool result since the model last spoke.
	New []string
}

// Server plays a script.
type Server interface {
	// URL is the provider's base_url.
	URL() string
	Requests() []Request
	// Close stops the server. It reports requests that broke the wire's rules of form, changed their
	// thread's prefix or came after the script's end, and replies that nobody asked for.
	Close() error
}
