package domain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

// Fields are members of a JSON object, as they came.
type Fields = map[string]json.RawMessage

// Fragment is a streamed piece of a tool call. Any part may be missing.
type Fragment struct {
	Index     int
	ID, Name  string
	Arguments []byte
	// Extra holds what the provider added of its own, such as a signature.
	Extra Fields
}

// Calls assembles one reply's tool calls. Servers get indexes and ids wrong in many ways, so it is
// a name that opens a call, and a fragment without one continues a call.
type Calls struct{ open []*Fragment }

// Add takes the next fragment, and says how many calls there are.
func (c *Calls) Add(f Fragment) int {
	call := c.continuedBy(f)
	if call == nil {
		call = &Fragment{Index: f.Index, Extra: Fields{}}
		c.open = append(c.open, call)
	}
	if call.ID == "" {
		call.ID = f.ID
	}
	if call.Name == "" {
		call.Name = f.Name
	}
	call.Arguments = append(call.Arguments, f.Arguments...)
	maps.Copy(call.Extra, f.Extra)
	return len(c.open)
}

func (c *Calls) continuedBy(f Fragment) *Fragment {
	for _, call := range slices.Backward(c.open) {
		if call.Index != f.Index {
			continue
		}
		// Some servers repeat the id and the name in every fragment.
		repeats := f.ID != "" && f.ID == call.ID && f.Name == call.Name &&
			(!bytes.HasPrefix(f.Arguments, []byte("{")) || !json.Valid(call.Arguments))
		if f.Name == "" || call.Name == "" || repeats {
			return call
		}
		return nil
	}
	if f.Name == "" && len(f.Arguments) > 0 && len(c.open) > 0 {
		return c.open[len(c.open)-1]
	}
	return nil
}

// Finish returns the calls, each with an id that is new to the history, and their extra fields by
// id. With cut, a call whose arguments are not whole is marked so.
func (c *Calls) Finish(history []*protocol.Message, cut bool) ([]protocol.ToolCall, map[string]Fields, error) {
	if len(c.open) == 0 {
		return nil, nil, nil
	}
	taken := map[string]bool{"": true}
	for _, message := range history {
		for _, call := range message.Calls {
			taken[call.ID] = true
		}
	}
	var calls []protocol.ToolCall
	extras := map[string]Fields{}
	for _, f := range c.open {
		arguments := bytes.TrimSpace(f.Arguments)
		if f.Name == "" {
			if len(arguments) == 0 {
				continue
			}
			return nil, nil, Faultf(Passing, "the reply has a tool call without a name")
		}
		call := protocol.ToolCall{ID: f.ID, Name: f.Name, Arguments: string(arguments), Cut: cut && !json.Valid(arguments)}
		if call.Arguments == "" && !call.Cut {
			call.Arguments = "{}"
		}
		for n := len(taken); taken[call.ID]; n++ {
			call.ID = fmt.Sprintf("call%05d", n) // nine letters and digits, which is all that Mistral takes
		}
		taken[call.ID] = true
		if len(f.Extra) > 0 {
			extras[call.ID] = f.Extra
		}
		calls = append(calls, call)
	}
	return calls, extras, nil
}

// Whole is for wires that deliver each call in one piece.
func Whole(calls []Fragment) *Calls {
	c := &Calls{}
	for i := range calls {
		c.open = append(c.open, &calls[i])
	}
	return c
}
