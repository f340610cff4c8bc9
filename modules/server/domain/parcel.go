package domain

import "github.com/lintel/lintel/contracts/protocol"

// maxMerged is the size past which a parcel takes no more text.
const maxMerged = 256 << 10

// Parcel is an event on its way to a client, with the deltas that have joined it.
type Parcel struct {
	Weight int
	// Streamed says that more of its kind is likely to follow.
	Streamed bool

	event protocol.Event
	more  []byte
}

// NewParcel wraps an event.
func NewParcel(event protocol.Event) *Parcel {
	_, streamed := piece(event.Body)
	return &Parcel{Weight: Weight(event.Body), Streamed: streamed, event: event}
}

// piece gives the text that an event streams. An item streams only one kind of event to a client.
func piece(body protocol.EventBody) (protocol.Delta, bool) {
	switch body := body.(type) {
	case protocol.MessageDelta:
		return protocol.Delta(body), true
	case protocol.ReasoningDelta:
		return protocol.Delta(body), true
	case protocol.OutputDelta:
		return protocol.Delta(body), true
	case protocol.OutputProgress:
		return protocol.Delta{ItemID: body.ItemID}, true
	}
	return protocol.Delta{}, false
}

// ThreadID names the event's thread.
func (p *Parcel) ThreadID() string { return p.event.ThreadID }

// Merge takes in the thread's next event if that continues the same item, and gives the added weight.
func (p *Parcel) Merge(next protocol.Event) (added int, ok bool) {
	first, _ := piece(p.event.Body)
	delta, streamed := piece(next.Body)
	if !p.Streamed || !streamed || first.ItemID != delta.ItemID || p.Weight > maxMerged {
		return 0, false
	}
	if _, replaces := next.Body.(protocol.OutputProgress); replaces {
		p.event.Body = next.Body
	}
	p.event.Seq, p.more, p.Weight = next.Seq, append(p.more, delta.Delta...), p.Weight+len(delta.Delta)
	return len(delta.Delta), true
}

// Event gives all that the parcel holds as one event.
func (p *Parcel) Event() protocol.Event {
	event := p.event
	if len(p.more) == 0 {
		return event
	}
	delta, _ := piece(event.Body)
	delta.Delta += string(p.more)
	switch event.Body.(type) {
	case protocol.MessageDelta:
		event.Body = protocol.MessageDelta(delta)
	case protocol.ReasoningDelta:
		event.Body = protocol.ReasoningDelta(delta)
	case protocol.OutputDelta:
		event.Body = protocol.OutputDelta(delta)
	}
	return event
}
