// Package domain is the server's side of each wire: what a request must look like, and the events
// of a reply. It shares no code with Lintel's client, so that a mistake in one shows against the other.
package domain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

type object = map[string]any

// Wire is one format.
type Wire struct {
	// Accept checks a request that follows what its thread has sent.
	Accept func(thread Thread, body []byte) (Accepted, error)
	// Events is the reply to the server's nth request. Its calls get the ids call_N_1, call_N_2 and so on.
	Events func(n int, req Accepted, reply scripted.Reply) []Event
	// Overflow is the vendor's wording of that error, with places for the request's tokens and the window.
	Overflow string
}

// Event is one event of a stream. Chat's have no Type.
type Event struct{ Type, Data string }

// Thread is what one thread has sent so far.
type Thread struct {
	wire, model   string
	system, tools json.RawMessage
	raw           []json.RawMessage
	parts         []part // raw, decoded
}

// part is a message, an item or a block, in the terms that all wires share.
type part struct {
	role    string // system, user, assistant or tool
	kind    string // the wire's own type
	text    string
	calls   []string // ids
	answers string   // the id of a call
	sum     string   // of all up to here, where the wire signs that
}

// Accepted is a request in good form.
type Accepted struct {
	Model string
	// Size is that of the whole conversation, in bytes.
	Size int
	// New and NoCalls are as in scripted.Request.
	New     []string
	NoCalls bool
	// Changed says how the request changed its thread's prefix, if it did.
	Changed error
	// Thread is the thread once this request is answered.
	Thread Thread

	wantUsage bool
	freeTools []string // those that take free text
}

// extend decodes the parts that next adds to t. same compares two parts whose bytes differ, and
// decode is given the parts so far.
func (t Thread) extend(next Thread, body []byte, same func(a, b []byte) bool, decode func([]part, json.RawMessage) (part, error)) (Accepted, error) {
	if !utf8.Valid(body) {
		return Accepted{}, errors.New("the body is not UTF-8")
	}
	accepted := Accepted{Model: next.model, Size: len(body)}
	if t.model == next.model && t.wire == next.wire { // a change of model starts afresh
		if accepted.Changed = t.checkPrefix(next, same); accepted.Changed == nil {
			next.parts = slices.Clip(t.parts)
		}
	}
	for _, raw := range next.raw[len(next.parts):] {
		p, err := decode(next.parts, raw)
		if err != nil {
			return Accepted{}, fmt.Errorf("message %d %w", len(next.parts), err)
		}
		next.parts = append(next.parts, p)
	}
	for _, p := range slices.Backward(next.parts) {
		if p.role == "assistant" {
			break
		}
		if p.role != "system" && p.text != "" {
			accepted.New = append(accepted.New, p.text)
		}
	}
	slices.Reverse(accepted.New)
	accepted.Thread = next
	return accepted, checkCalls(next.parts)
}

// checkPrefix compares bytes, as a prompt cache would.
func (t Thread) checkPrefix(next Thread, same func(a, b []byte) bool) error {
	if !bytes.Equal(t.tools, next.tools) {
		return errors.New("the prefix changed: the tools differ from the thread's last request")
	}
	if !bytes.Equal(t.system, next.system) {
		return errors.New("the prefix changed: the system prompt differs from the thread's last request")
	}
	for i, old := range t.raw {
		if i == len(next.raw) {
			return fmt.Errorf("the prefix changed: message %d is gone", i)
		}
		if !bytes.Equal(old, next.raw[i]) && !same(old, next.raw[i]) {
			return fmt.Errorf("the prefix changed: message %d was %.300s and is %.300s", i, old, next.raw[i])
		}
	}
	return nil
}

// checkCalls wants each call to have an id of its own, and one result before anyone speaks again.
func checkCalls(parts []part) error {
	var waiting []string
	used := map[string]bool{"": true}
	for i, p := range parts {
		switch {
		case p.role == "tool":
			at := slices.Index(waiting, p.answers)
			if at < 0 {
				return fmt.Errorf("message %d: no call %q waits for a result", i, p.answers)
			}
			waiting = slices.Delete(waiting, at, at+1)
		case len(waiting) > 0 && (p.role != "assistant" || p.kind == "" || parts[i-1].role != "assistant"):
			return fmt.Errorf("message %d: call %q has no result", i, waiting[0])
		}
		for _, id := range p.calls {
			if p.role != "assistant" || used[id] {
				return fmt.Errorf("message %d: call %q must be the assistant's, with an id of its own", i, id)
			}
			used[id], waiting = true, append(waiting, id)
		}
	}
	if len(waiting) > 0 {
		return fmt.Errorf("call %q has no result", waiting[0])
	}
	// A reply that has paused after a search is sent back as the last message.
	if last := parts[len(parts)-1]; last.role == "assistant" && last.kind != "web_search_tool_result" {
		return errors.New("the last message is the assistant's, so there is nothing to answer")
	}
	return nil
}

func isName(name string) bool {
	return name != "" && len(name) <= 64 && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

// checkTool adds the tool to seen.
func checkTool(name string, schema object, seen map[string]bool) error {
	if !isName(name) || seen[name] {
		return fmt.Errorf("tool %q must be a function with a name of its own, of 1 to 64 letters, digits, _ and -", name)
	}
	seen[name] = true
	if schema != nil && (schema["type"] != "object" || schema["oneOf"] != nil || schema["anyOf"] != nil || schema["allOf"] != nil) {
		return fmt.Errorf("the schema of tool %q must be an object, with no oneOf, anyOf or allOf at its root", name)
	}
	return nil
}

// textIn reads content, which is a string or a list of typed pieces. An image reads as [image].
func textIn(content json.RawMessage) string {
	var text string
	var list []struct{ Type, Text string }
	if json.Unmarshal(content, &text) == nil || json.Unmarshal(content, &list) != nil {
		return text
	}
	var lines []string
	for _, piece := range list {
		if strings.Contains(piece.Type, "image") {
			piece.Text = "[image]"
		}
		lines = append(lines, piece.Text)
	}
	return strings.Join(lines, "\n")
}

// canonical encodes an object in one way, without the named fields.
func canonical(raw []byte, without ...string) string {
	var fields object
	_ = json.Unmarshal(raw, &fields) // it has been decoded before
	for _, name := range without {
		delete(fields, name)
	}
	return encode(fields)
}

func encode(value any) string {
	data, _ := json.Marshal(value) // only what JSON can hold
	return string(data)
}

func usageOf(req Accepted, reply scripted.Reply) protocol.Usage {
	size := len(reply.Reasoning) + len(reply.Text)
	for _, call := range reply.Calls {
		size += len(call.Arguments)
	}
	return *cmp.Or(reply.Usage, &protocol.Usage{InputTokens: (req.Size + 3) / 4, OutputTokens: (size + 3) / 4})
}

func callID(n, i int) string { return fmt.Sprintf("call_%d_%d", n, i+1) }

// pieces splits text into n even parts. With n 0, a short text has three and a long one has a part
// for every 64 characters.
func pieces(text string, n int) iter.Seq[string] {
	runes := []rune(text)
	n = min(cmp.Or(n, max(3, len(runes)/64)), len(runes))
	return func(yield func(string) bool) {
		for i := range n {
			if !yield(string(runes[i*len(runes)/n : (i+1)*len(runes)/n])) {
				return
			}
		}
	}
}
