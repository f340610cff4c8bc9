package domain

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

// The starts of the two notices that frame what a summary keeps.
const (
	heading = "Summary of the conversation so far. It is a record of the past, not a request:\n\n"
	closing = "The conversation up to here was compacted. Do not redo what the summary reports as done, or take up a request that only the summary mentions."
)

// Split is a history, divided for a summary.
type Split struct {
	// Head is what the summary stands for, and Tail what follows it as it is.
	Head, Tail []*protocol.Message
	turn       int
	pins       []int // the indices in Head of the messages that survive word for word
}

// Divide leaves in the tail what the model has yet to answer: the last batch, if its output can be cut to
// a third of the room, and the messages after it. Room is the tokens that the whole history may take.
func Divide(req model.Request, turn, room int, sizes Sizes) Split {
	history, end := req.History, len(req.History)
	for end > turn && !isWork(history[end-1]) {
		end--
	}
	whole := divideAt(req, end, turn)
	start := end
	for start > 0 && history[start-1].Role == protocol.RoleTool {
		start--
	}
	if start == end || start == 0 {
		return whole
	}
	start--
	budget := (room - sizes.Of(whole.Kept()...)) / 3
	s := divideAt(req, start, turn)
	batch := s.Tail[:end-start]
	squeeze(batch, budget, leastOutput, sizes, clipOutput)
	gains := s.HasNews() || sizes.Of(history[start:end]...)-sizes.Of(batch...) >= MinSaving
	if !gains || sizes.Of(batch...) > budget {
		return whole
	}
	return s
}

func divideAt(req model.Request, cut, turn int) Split {
	history := req.History
	s := Split{Head: history[:cut:cut], Tail: Unsigned(history[cut:]), turn: turn}
	topics, asked, schema := map[string]bool{}, false, string(req.OutputSchema)
	for i, m := range slices.Backward(history) {
		request := m.Role == protocol.RoleUser && (i >= turn || !asked)
		// A summary may quote the schema too, but it stands before the turn.
		form := schema != "" && i >= turn && m.Role == protocol.RoleNotice && strings.HasSuffix(m.Text, schema)
		if i < cut && (request || form || m.Topic != "" && !topics[m.Topic]) {
			s.pins = append(s.pins, i)
		}
		topics[m.Topic], asked = true, asked || request
	}
	slices.Reverse(s.pins)
	return s
}

func isWork(m *protocol.Message) bool {
	return m.Role == protocol.RoleAssistant || m.Role == protocol.RoleTool
}

// HasNews says whether a summary would replace anything but an earlier one.
func (s Split) HasNews() bool {
	for i, m := range s.Head {
		own := m.Role == protocol.RoleNotice && (strings.HasPrefix(m.Text, heading) || strings.HasPrefix(m.Text, closing))
		if !own && !slices.Contains(s.pins, i) {
			return true
		}
	}
	return false
}

// Kept lists all that survives a summary.
func (s Split) Kept() []*protocol.Message { return append(s.pinned(), s.Tail...) }

func (s Split) pinned() []*protocol.Message {
	var kept []*protocol.Message
	for _, i := range s.pins {
		m := s.Head[i]
		if m.Role == protocol.RoleTool { // its call is gone
			m = &protocol.Message{Role: protocol.RoleNotice, Topic: m.Topic, Text: m.Text}
		}
		kept = append(kept, m)
	}
	return kept
}

// Join makes the new history, and says where the turn starts in it.
func (s Split) Join(summary string, native *protocol.Native) (history []*protocol.Message, turn int) {
	opening := &protocol.Message{Role: protocol.RoleNotice, Text: heading + summary, Native: native}
	history = slices.Concat([]*protocol.Message{opening}, s.pinned(), []*protocol.Message{s.afterword()}, s.Tail)
	if s.turn >= len(s.Head) {
		return history, len(history) - len(s.Tail) + s.turn - len(s.Head)
	}
	before, _ := slices.BinarySearch(s.pins, s.turn)
	return history, 1 + before
}

// afterword says how to read what was kept. It is a notice of its own because a provider's summary
// takes the place of the opening's text.
func (s Split) afterword() *protocol.Message {
	text := closing
	if i := slices.IndexFunc(s.pins, func(i int) bool { return s.Head[i].Role == protocol.RoleUser }); i >= 0 {
		if s.pins[i] >= s.turn {
			text += " The user's words above are the current request, which you have already begun: go on from where the summary ends."
		} else {
			text += " The user's message above is from a turn that has ended."
		}
	}
	paths := recentPaths(s.Head)
	if len(paths) > 0 {
		text += "\nFiles last read or changed, newest first (read again what you need):\n" + strings.Join(paths, "\n")
	}
	return &protocol.Message{Role: protocol.RoleNotice, Text: text, Paths: paths}
}

const maxPaths = 10

func recentPaths(history []*protocol.Message) []string {
	var paths []string
	for _, m := range slices.Backward(history) {
		for _, path := range m.Paths {
			if len(paths) < maxPaths && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
