package domain

import "github.com/lintel/lintel/contracts/protocol"

const (
	backlogEvents = 1024
	backlogBytes  = 2 << 20
)

// Backlog numbers a thread's events and keeps the newest.
type Backlog struct {
	// Last is the newest number. Start it above all that the thread's earlier openings gave out.
	Last   int64
	events []protocol.Event
	bytes  int
}

// Add returns the event with its number.
func (b *Backlog) Add(event protocol.Event) protocol.Event {
	b.Last++
	event.Seq = b.Last
	b.events, b.bytes = append(b.events, event), b.bytes+Weight(event.Body)
	for len(b.events) > backlogEvents || b.bytes > backlogBytes {
		b.bytes -= Weight(b.events[0].Body)
		b.events[0] = protocol.Event{}
		b.events = b.events[1:]
	}
	return event
}

// After gives the events that came after one, unless some are gone. They are good until the next Add.
func (b *Backlog) After(seq int64) ([]protocol.Event, bool) {
	if seq > b.Last || seq < b.Last-int64(len(b.events)) {
		return nil, false
	}
	return b.events[int64(len(b.events))-(b.Last-seq):], true
}

// Weight is about the number of bytes that an event keeps alive.
func Weight(body protocol.EventBody) int {
	weight := 128
	switch body := body.(type) {
	case protocol.MessageDelta:
		weight += len(body.Delta)
	case protocol.ReasoningDelta:
		weight += len(body.Delta)
	case protocol.OutputDelta:
		weight += len(body.Delta)
	case protocol.DiffUpdated:
		weight += len(body.Diff)
	case protocol.ItemCompleted:
		switch item := body.Item.Body.(type) {
		case protocol.AgentMessage:
			weight += len(item.Text)
		case protocol.CommandExecution:
			weight += len(item.AggregatedOutput)
		case protocol.FileChange:
			for _, change := range item.Changes {
				weight += len(change.Diff)
			}
		case protocol.UserMessage:
			for _, input := range item.Content {
				weight += len(input.Text) + len(input.URL)
			}
		}
	}
	return weight
}
