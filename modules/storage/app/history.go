package app

import (
	"errors"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/domain"
)

// history gives what the model sees at a tail, with the number of each message's line.
func (r Reader) history(t tail) (history []*protocol.Message, numbers []int, err error) {
	if t.restart != nil {
		numbers = slices.Clone(t.restart.History)
		history, err = r.messages(numbers, map[int]*protocol.Message{})
	}
	for _, line := range slices.Backward(t.messages) {
		history, numbers = append(history, line.Message), append(numbers, line.N)
	}
	return history, numbers, err
}

// historyAfter is history at the end of a turn, or at the thread's start.
func (r Reader) historyAfter(turnID string) ([]*protocol.Message, []int, error) {
	if turnID == "" {
		return nil, nil, nil
	}
	r, err := r.endOf(turnID)
	if err != nil {
		return nil, nil, err
	}
	t, err := r.tail(true)
	if err != nil {
		return nil, nil, err
	}
	return r.history(t)
}

// messages resolves references, and adds those that it has to read to known.
func (r Reader) messages(numbers []int, known map[int]*protocol.Message) ([]*protocol.Message, error) {
	older := finder{Reader: r}
	for _, n := range slices.Sorted(slices.Values(numbers)) {
		if known[n] == nil {
			line, err := older.find(n, domain.Message, domain.Part)
			if err != nil {
				return nil, err
			}
			known[n] = line.Message
		}
	}
	history := make([]*protocol.Message, len(numbers))
	for i, n := range numbers {
		history[i] = known[n]
	}
	return history, nil
}

// endOf gives the log as it was when a turn ended.
func (r Reader) endOf(turnID string) (Reader, error) {
	for l, err := range r.backward() {
		var line domain.Line
		if err == nil && l.kind == domain.TurnEnd {
			line, err = r.decode(l)
		}
		if err != nil && !errors.Is(err, domain.ErrDamaged) { // damage further on does not concern that turn
			return r, err
		}
		if err == nil && line.Turn != nil && line.Turn.ID == turnID {
			return Reader{r.Source, l.end()}, nil
		}
	}
	return r, protocol.Errorf(protocol.CodeNotFound, "it has no finished turn %q", turnID)
}

// Until gives the log up to the end of a turn, or else all of it that is whole.
func (r Reader) Until(turnID string) (Reader, error) {
	if _, err := r.first(); err != nil {
		return r, err
	}
	if turnID != "" {
		return r.endOf(turnID)
	}
	t, err := r.tail(false)
	return Reader{r.Source, t.size}, err
}
