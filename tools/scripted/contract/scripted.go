// Package scripted is a model server for tests and benchmarks: it plays a list of replies on
// loopback, in each of the three wires and over WebSocket, and keeps the requests. No shipped program imports it.
package scripted

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// Script says how a server answers.
type Script struct {
	// Replies are played in order, one to a request.
	Replies []Reply
	// Answer, if set, answers in place of Replies. Requests of different threads call it at the same time.
	Answer func(Request) Reply
	// Forget keeps no requests, so that a long run needs little memory. Answer still sees each whole.
	Forget bool
	// Window, if set, is the most Request.Tokens. A larger request is answered with the vendor's
	// overflow error, uses no reply and does not become its thread's prefix.
	Window int
}

// Reply is the answer to one request.
type Reply struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	// Search is the query of a web search that the provider runs first. The Chat wire has none.
	Search string `json:"search,omitempty"`
	// Finish replaces the finish reason. Each wire has its own form of "length" and "content_filter".
	Finish string `json:"finish,omitempty"`
	// Usage replaces the counts, which are otherwise one token for four bytes.
	Usage *protocol.Usage `json:"usage,omitempty"`
	// Deltas is the number of pieces that Text is streamed in, if it has that many characters.
	Deltas int `json:"deltas,omitempty"`
	// Rewrite lets the request that this answers change its thread's prefix, as the first one after
	// a compaction or a rewind does. A change of model always may.
	Rewrite bool `json:"rewrite,omitempty"`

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
	// Path chooses the wire. Over a WebSocket, Header is the handshake's and Body is one frame.
	Path   string
	Header http.Header
	Body   []byte
	// Thread is the client's id of the thread, and At is when the request's headers had come.
	Thread string
	At     time.Time
	Model  string
	// Tokens is the size of the whole conversation, at one token for four bytes.
	Tokens int
	// NoCalls says that the request has tool_choice none, as one for a summary does but on Messages.
	NoCalls bool
	// Rewrote says that it changed its thread's prefix, and Overflowed that it did not fit Script.Window.
	Rewrote, Overflowed bool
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
