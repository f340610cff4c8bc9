package app

import (
	"iter"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	storage "github.com/lintel/lintel/modules/storage/contract"
	"github.com/lintel/lintel/modules/storage/domain"
)

// Lines decodes the lines from an offset on: those of the given types, or else all.
func (r Reader) Lines(offset int64, kinds ...domain.Type) iter.Seq2[domain.Line, error] {
	return func(yield func(domain.Line, error) bool) {
		for l, err := range r.forward(offset) {
			var line domain.Line
			if err == nil {
				if len(kinds) > 0 && !slices.Contains(kinds, l.kind) {
					continue
				}
				line, err = r.decode(l)
			}
			if !yield(line, err) {
				return
			}
		}
	}
}

// Records yields all the evidence. A message is one pointer for as long as it is in the history.
func (r Reader) Records(yield func(storage.Record, error) bool) {
	if _, err := r.first(); err != nil {
		yield(storage.Record{}, err)
		return
	}
	live := map[int]*protocol.Message{}
	for line, err := range r.Lines(0) {
		record := storage.Record{
			Time: line.Time, TurnID: line.TurnID,
			Thread: line.Thread, Turn: line.Turn, Message: line.Message, Step: line.Step, Item: line.Item, Judged: line.Judged,
		}
		switch {
		case err != nil:
		case line.Header != nil:
			record.Header = new(storage.Header)
			*record.Header, err = headerOf(line.Header)
		case line.Message != nil:
			if live[line.N] = line.Message; line.Type == domain.Part {
				continue
			}
		case line.Rewrite != nil:
			record.Rewrite = &storage.Rewrite{Reason: line.Rewrite.Reason, RewoundTo: line.Rewrite.RewoundTo}
			record.Rewrite.History, err = r.messages(line.Rewrite.History, live)
			clear(live)
			for i, message := range record.Rewrite.History {
				live[line.Rewrite.History[i]] = message
			}
		}
		if !yield(record, err) || err != nil {
			return
		}
	}
}

// Hashes gives the values that the log refers to.
func (r Reader) Hashes() (map[string]bool, error) {
	hashes := map[string]bool{}
	for l, err := range r.forward(0) {
		if l.text == nil {
			return nil, err
		}
		for _, hash := range domain.References(l.text) {
			hashes[hash] = true
		}
	}
	return hashes, nil
}
