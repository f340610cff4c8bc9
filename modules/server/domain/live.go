// Package domain folds a thread's events into what a newcomer must be told.
package domain

import (
	"maps"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

// Live is the part of a thread's state that is not in its log.
type Live struct {
	// Thread has no turns.
	Thread protocol.Thread
	// Turn is the running one, or nil. Its open items are as they started.
	Turn *protocol.Turn

	inherited protocol.Turn // the last one in the log when the thread was opened
	open      map[string]*draft
	news      map[string]protocol.Event // the newest on each topic
	questions []protocol.Event
}

// NewLive starts from a thread as it was opened, which may be in the middle of a turn.
func NewLive(thread protocol.Thread) *Live {
	l := &Live{Thread: thread, open: map[string]*draft{}, news: map[string]protocol.Event{}}
	if n := len(thread.Turns); n > 0 {
		l.inherited = thread.Turns[n-1]
	}
	if l.inherited.Status == protocol.TurnInProgress {
		l.Turn = new(l.inherited)
		l.Turn.Items = slices.Clone(l.Turn.Items)
	}
	l.Thread.Turns = nil
	return l
}

// Running reports whether the turn with this id runs.
func (l *Live) Running(turnID string) bool { return l.Turn != nil && l.Turn.ID == turnID }

// Asking reports whether a question waits.
func (l *Live) Asking() bool { return len(l.questions) > 0 }

// Apply takes in the next event. It returns the turn that the event ends, with its items.
func (l *Live) Apply(event protocol.Event) (ended *protocol.Turn) {
	switch body := event.Body.(type) {
	case protocol.MessageDelta:
		l.open[body.ItemID].add(body.Delta)
	case protocol.ReasoningDelta:
		l.open[body.ItemID].add(body.Delta)
	case protocol.OutputDelta:
		l.open[body.ItemID].addOutput(body.Delta)
	case protocol.ItemStarted:
		if l.Running(event.TurnID) {
			l.open[body.Item.ID] = &draft{}
			l.Turn.Items = append(l.Turn.Items, body.Item)
		}
	case protocol.ItemCompleted:
		delete(l.open, body.Item.ID)
		if l.Running(event.TurnID) {
			// The log has items in the order of their ends, and so has the turn.
			l.Turn.Items = append(without(l.Turn.Items, body.Item.ID), body.Item)
		}
	case protocol.TurnStarted:
		l.Turn = new(body.Turn)
		delete(l.news, "diff")
	case protocol.TurnCompleted:
		if ended = new(body.Turn); l.Running(body.Turn.ID) {
			ended.Items, l.Turn = l.Turn.Items, nil
			clear(l.open)
		}
	default:
		l.note(event)
	}
	return ended
}

// without searches from the end, where the open items are.
func without(items []protocol.Item, id string) []protocol.Item {
	for i, item := range slices.Backward(items) {
		if item.ID == id {
			return slices.Delete(items, i, i+1)
		}
	}
	return items
}

func (l *Live) note(event protocol.Event) {
	event.Seq = 0
	switch body := event.Body.(type) {
	case protocol.ThreadChanged:
		body.Thread.Phase, body.Thread.Turns = l.Thread.Phase, nil
		l.Thread = body.Thread
	case protocol.PhaseChanged:
		l.Thread.Phase = body.Phase
	case protocol.UsageUpdated:
		l.Thread.TokenUsage = body.TokenUsage
	case protocol.PlanUpdated:
		l.news["plan"] = event
	case protocol.DiffUpdated:
		l.news["diff"] = event
	case protocol.JobsChanged:
		l.news["jobs"] = event
	case protocol.GoalUpdated, protocol.GoalCleared:
		l.news["goal"] = event
	case protocol.SubagentChanged:
		l.news["agent "+body.Agent.ID] = event
	case protocol.ApprovalRequested:
		l.questions = append(l.questions, event)
	case protocol.ApprovalResolved:
		l.questions = slices.DeleteFunc(l.questions, func(q protocol.Event) bool {
			return q.Body.(protocol.ApprovalRequested).ID == body.ApprovalID
		})
	}
}

// State joins a thread that was read from its log to the present. The turns in since ended after the
// reading began, and Live has had every event that was out when it was over.
func (l *Live) State(stored protocol.Thread, since []protocol.Turn, maxItems int) protocol.Thread {
	// A turn that was taken out of the queue is no part of the thread.
	since = slices.DeleteFunc(since, func(turn protocol.Turn) bool { return turn.StartedAt == 0 })
	if l.Turn != nil {
		running := *l.Turn
		running.Items = slices.Clone(running.Items)
		for i, item := range running.Items {
			running.Items[i].Body = l.open[item.ID].fill(item.Body)
		}
		since = append(since, running)
	}
	turns := slices.DeleteFunc(stored.Turns, func(turn protocol.Turn) bool {
		return slices.ContainsFunc(since, func(known protocol.Turn) bool { return known.ID == turn.ID })
	})
	// A turn is logged before it is announced.
	if n := len(turns); n > 0 && turns[n-1].Status == protocol.TurnInProgress {
		turns = turns[:n-1]
	}
	thread := l.Thread
	thread.Preview, thread.UpdatedAt, thread.Turns = stored.Preview, stored.UpdatedAt, append(turns, since...)
	if maxItems > 0 {
		thread.Turns = l.newest(thread.Turns, maxItems)
	}
	return thread
}

// newest keeps the open items and so many of the last others. Those that it omits are the first in the log too.
func (l *Live) newest(turns []protocol.Turn, room int) []protocol.Turn {
	for i, turn := range slices.Backward(turns) {
		var kept []protocol.Item
		for _, item := range slices.Backward(turn.Items) {
			switch {
			case l.Running(turn.ID) && l.open[item.ID] != nil:
				kept = append(kept, item)
			case room > 0:
				kept, room = append(kept, item), room-1
			default:
				turns[i].Omitted++
			}
		}
		slices.Reverse(kept)
		if turns[i].Items = kept; room == 0 {
			return turns[i:]
		}
	}
	return turns
}

// Standing gives the events that still hold, and whose news a Thread has no place for.
func (l *Live) Standing() (news, questions []protocol.Event) {
	for _, topic := range slices.Sorted(maps.Keys(l.news)) {
		news = append(news, l.news[topic])
	}
	return news, l.questions
}

// Progress sums up the output of a command that still runs.
func (l *Live) Progress(itemID string) (protocol.OutputProgress, bool) {
	d := l.open[itemID]
	if d == nil {
		return protocol.OutputProgress{}, false
	}
	return protocol.OutputProgress{ItemID: itemID, Bytes: d.bytes, LastLine: d.lastLine()}, true
}
