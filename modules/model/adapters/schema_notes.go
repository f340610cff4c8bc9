package adapters

import (
	"bytes"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

// schemaNotes ask in words for structured output, where the server cannot enforce it. A note keeps
// its place in later requests, so that the prefix only grows.
type schemaNotes struct {
	after  map[*protocol.Message]*protocol.Message
	last   *protocol.Message // the message that the newest note follows
	schema protocol.JSON     // of the newest note, while requests still ask for it
}

// weave returns the history with its notes, and with a new one if schema is not yet asked for.
func (n *schemaNotes) weave(history []*protocol.Message, schema protocol.JSON) []*protocol.Message {
	if len(schema) > 0 && len(history) > 0 {
		newTurn := history[len(history)-1].Role == protocol.RoleUser && history[len(history)-1] != n.last
		if newTurn || !bytes.Equal(schema, n.schema) || !slices.Contains(history, n.last) {
			if n.after == nil {
				n.after = map[*protocol.Message]*protocol.Message{}
			}
			n.last = history[len(history)-1]
			n.after[n.last] = &protocol.Message{
				Role: protocol.RoleNotice,
				Text: "When you have finished this request, answer with one JSON value and no other text or code fence. It must fit this schema:\n" + string(schema),
			}
		}
	}
	if n.schema = schema; len(n.after) == 0 {
		return history
	}
	woven := make([]*protocol.Message, 0, len(history)+len(n.after))
	for _, message := range history {
		woven = append(woven, message)
		if note := n.after[message]; note != nil {
			woven = append(woven, note)
		}
	}
	return woven
}
