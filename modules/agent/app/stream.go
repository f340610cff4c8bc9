package app

import (
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

// stream shows one reply of the model as items while it arrives.
type stream struct {
	out                *outlet
	reasoning, message draft
}

// draft is an item that is open while id is set.
type draft struct {
	id   string
	text strings.Builder
}

func (s *stream) observe(progress model.Progress) {
	if progress.Retry != nil {
		s.abandon()
		s.out.enter(protocol.PhaseAwaitingModel)
		s.out.emit(*progress.Retry)
		return
	}
	s.out.enter(protocol.PhaseStreaming)
	switch {
	case progress.Search != "":
		s.out.item(protocol.WebSearch{Query: progress.Search})
	case progress.Reasoning != "":
		s.out.emit(protocol.ReasoningDelta(s.extend(&s.reasoning, protocol.Reasoning{}, progress.Reasoning)))
	case progress.Text != "":
		s.closeReasoning()
		s.out.emit(protocol.MessageDelta(s.extend(&s.message, protocol.AgentMessage{}, progress.Text)))
	}
}

func (s *stream) extend(d *draft, empty protocol.ItemBody, text string) protocol.Delta {
	if d.id == "" {
		d.id = newID()
		s.out.emit(protocol.ItemStarted{Item: protocol.Item{ID: d.id, Body: empty}})
	}
	d.text.WriteString(text)
	return protocol.Delta{ItemID: d.id, Delta: text}
}

func (s *stream) close(d *draft, body protocol.ItemBody) {
	if d.id != "" {
		s.out.emit(protocol.ItemCompleted{Item: protocol.Item{ID: d.id, Body: body}})
		*d = draft{}
	}
}

func (s *stream) closeReasoning() {
	s.close(&s.reasoning, protocol.Reasoning{Content: []string{s.reasoning.text.String()}})
}

func (s *stream) abandon() {
	s.closeReasoning()
	s.close(&s.message, protocol.AgentMessage{Text: s.message.text.String(), Abandoned: true})
}

func (s *stream) complete(message *protocol.Message) {
	s.out.enter(protocol.PhaseStreaming)
	s.closeReasoning()
	s.close(&s.message, protocol.AgentMessage{Text: message.Text})
}
