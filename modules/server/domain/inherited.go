package domain

import (
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

// Admit says whether an event of the engine is news, and gives any that must go before it. An extension
// of the engine may have been running a turn when the thread was opened: then the log has already told some
// of what comes, and the start of its open items was missed.
func (l *Live) Admit(event protocol.Event) (missed *protocol.Event, news bool) {
	if l.inherited.ID == "" || event.TurnID != l.inherited.ID {
		return nil, true
	}
	told := func(item protocol.Item) bool {
		return slices.ContainsFunc(l.inherited.Items, func(logged protocol.Item) bool { return logged.ID == item.ID })
	}
	if delta, streamed := piece(event.Body); streamed {
		return nil, l.open[delta.ItemID] != nil
	}
	switch body := event.Body.(type) {
	case protocol.TurnStarted:
		return nil, false
	case protocol.TurnCompleted:
		return nil, l.Running(event.TurnID)
	case protocol.ItemStarted:
		return nil, !told(body.Item)
	case protocol.ItemCompleted:
		if told(body.Item) {
			return nil, false
		}
		if l.open[body.Item.ID] == nil {
			return &protocol.Event{ThreadID: event.ThreadID, TurnID: event.TurnID, Body: protocol.ItemStarted(body)}, true
		}
	}
	return nil, true
}
