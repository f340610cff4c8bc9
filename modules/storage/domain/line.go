// Package domain is the format of a thread's log, which docs/threads.md describes. Logs that a release
// has written stay readable for ever: change a meaning only together with storage.Version.
package domain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// ErrDamaged matches the error of bytes that are not what was written.
var ErrDamaged = errors.New("damaged")

// Type says what a line holds.
type Type string

// The types of line.
const (
	Header    Type = "header"
	Thread    Type = "thread"
	TurnStart Type = "turnStart"
	TurnEnd   Type = "turnEnd"
	Message   Type = "message"
	Part      Type = "part" // a message that joins the history only through a rewrite
	Rewrite   Type = "rewrite"
	Step      Type = "step"
	Item      Type = "item"
	Judged    Type = "judged"
)

var types = [...]Type{Message, Item, Step, Judged, TurnStart, TurnEnd, Part, Rewrite, Thread, Header}

// Line is a record as it is stored. N and Type come first, so that Peek need not decode the rest.
type Line struct {
	// N counts the lines from 1. Lines refer to each other by it.
	N      int       `json:"n"`
	Type   Type      `json:"type"`
	Time   time.Time `json:"time"`
	TurnID string    `json:"turnId,omitempty"`

	Header  *Opening          `json:"header,omitempty"`
	Thread  *protocol.Thread  `json:"thread,omitempty"`
	Turn    *protocol.Turn    `json:"turn,omitempty"`
	Message *protocol.Message `json:"message,omitempty"`
	Rewrite *Restart          `json:"rewrite,omitempty"`
	Step    *storage.Step     `json:"step,omitempty"`
	Item    *protocol.Item    `json:"item,omitempty"`
	Judged  *protocol.Judged  `json:"judged,omitempty"`
}

// Opening is a stored storage.Header.
type Opening struct {
	Version int             `json:"version"`
	Thread  protocol.Thread `json:"thread"`
	System  string          `json:"system"`
	// Tools is the list as JSON text, which makes it one value.
	Tools string `json:"tools"`
}

// Restart is a stored storage.Rewrite. It names all that is still needed of the lines before it.
type Restart struct {
	Reason  string `json:"reason"`
	History []int  `json:"history"`
	// RewoundTo is the turn at which the conversation now ends, or empty for its start.
	RewoundTo *string `json:"rewoundTo,omitempty"`
	Latest    Latest  `json:"latest"`
}

// Latest holds the numbers of the newest lines of their kinds, or 0.
type Latest struct {
	Thread int `json:"thread,omitempty"`
	Step   int `json:"step,omitempty"`
	// Reply is a step for which IsReply holds.
	Reply int `json:"reply,omitempty"`
	Turn  int `json:"turn,omitempty"`
	// Unfinished says that Turn is the start of a turn that has neither ended nor been taken back.
	Unfinished bool `json:"unfinished,omitempty"`
}

// IsReply tells a step that answered the history as it stood from a failure or a summary.
func IsReply(step *storage.Step) bool {
	return step.Error == "" && len(step.Extra) == 0 && !step.NoCalls
}

// Marshal gives v as one line of JSON, with its line feed.
func Marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // raw JSON must come back byte for byte
	err := encoder.Encode(v)
	return out.Bytes(), err
}

// Peek reads the number and the type from the start of a line.
func Peek(text []byte) (int, Type, error) {
	text, numbered := bytes.CutPrefix(text, []byte(`{"n":`))
	digits, rest, _ := bytes.Cut(text[:min(len(text), 64)], []byte(`,"type":"`))
	name, _, typed := bytes.Cut(rest, []byte(`"`))
	n, err := strconv.Atoi(string(digits))
	if !numbered || !typed || err != nil {
		return 0, "", fmt.Errorf("%w: a line is no record", ErrDamaged)
	}
	for _, known := range types {
		if string(name) == string(known) {
			return n, known, nil
		}
	}
	return 0, "", protocol.Errorf(protocol.CodeInvalid, "record %d has the type %q, which needs a newer Lintel", n, name)
}

// PeekTurn reads the turn's id from the start of a line. It gives "" where only Decode can tell.
func PeekTurn(text []byte) string {
	head, _, _ := bytes.Cut(text, []byte(`":{`))
	_, rest, _ := bytes.Cut(head, []byte(`,"turnId":"`))
	id, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(id)
}

// CheckVersion refuses a log by its first line. Every version keeps its number in this one place.
func CheckVersion(first []byte) error {
	var line struct{ Header struct{ Version int } }
	if err := json.Unmarshal(first, &line); err != nil || line.Header.Version < 1 {
		return fmt.Errorf("%w: the first line is no header", ErrDamaged)
	}
	if line.Header.Version > storage.Version {
		return protocol.Errorf(protocol.CodeInvalid, "its log has format version %d, and this Lintel reads up to version %d: upgrade Lintel", line.Header.Version, storage.Version)
	}
	return nil
}

// Decode parses a line, and makes sure that it holds what its type says.
func Decode(text []byte) (Line, error) {
	var l Line
	if err := json.Unmarshal(text, &l); err != nil && json.Valid(text) { // such as a new type of item
		return l, protocol.Errorf(protocol.CodeInvalid, "%v; it may need a newer Lintel", err)
	} else if err != nil {
		return l, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if held := TypeOf(l); held != l.Type && (held != Message || l.Type != Part) {
		return l, fmt.Errorf("%w: it holds no %s", ErrDamaged, l.Type)
	}
	return l, nil
}

// TypeOf gives the type that fits what a line holds, or none for an empty line.
func TypeOf(l Line) Type {
	switch {
	case l.Header != nil:
		return Header
	case l.Thread != nil:
		return Thread
	case l.Turn != nil && (l.Turn.Status == protocol.TurnInProgress || l.Turn.Status == ""):
		return TurnStart
	case l.Turn != nil:
		return TurnEnd
	case l.Message != nil:
		return Message
	case l.Rewrite != nil:
		return Rewrite
	case l.Step != nil:
		return Step
	case l.Item != nil:
		return Item
	case l.Judged != nil:
		return Judged
	}
	return ""
}
