// Package scripted is a model server for tests and benchmarks: it plays a list of replies over
// HTTP on loopback, and keeps the requests. No shipped program imports it.
package scripted

import (
	"encoding/json"
	"net/http"

	"github.com/lintel/lintel/contracts/protocol"
)

// Reply is the answer to one request.
type Reply struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	// Finish replaces the finish reason, which is otherwise "stop" or "tool_calls".
	Finish string `json:"finish,omitempty"`
	// Usage replaces the counts, which are otherwise one token for four bytes.
	Usage *protocol.Usage `json:"usage,omitempty"`

	// With a Status or a Body, the Body is sent as it is, in place of all the above.
	Status  int               `json:"status,omitempty"`
	Body    string            `json:"body,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Break keeps the stream from reaching its end.
	Break Break `json:"break,omitempty"`

	// Arrived is closed by the server when the request for this reply has come.
	Arrived chan<- struct{} `json:"-"`
	// Gate holds the whole reply until it is closed or sent on, or the client leaves.
	Gate <-chan struct{} `json:"-"`
}

// Break is what happens after a reply's content, in place of its finish reason.
type Break string

// The ways to break a stream.
const (
	Drop  Break = "drop"  // the connection is cut
	Stall Break = "stall" // nothing more is sent, until the client leaves
)

// Call is a tool call in a Reply.
type Call struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// Request is what a client sent.
type Request struct {
	Header http.Header
	Body   []byte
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
