package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	storage "github.com/lintel/lintel/modules/storage/contract"
	"github.com/lintel/lintel/modules/storage/domain"
)

// first gives the header's line, if this release can read the log.
func (r Reader) first() (raw, error) {
	l, err := r.from(0, 2<<10).next()
	if errors.Is(err, io.EOF) {
		return l, protocol.Errorf(protocol.CodeNotFound, "its log is empty")
	}
	if l.text == nil {
		return l, err
	}
	if err := domain.CheckVersion(l.text); err != nil {
		return l, err
	}
	return l, err
}

func (r Reader) header() (storage.Header, error) {
	l, err := r.first()
	if err != nil {
		return storage.Header{}, err
	}
	line, err := r.decode(l)
	if err != nil {
		return storage.Header{}, err
	}
	return headerOf(line.Header)
}

func headerOf(stored *domain.Opening) (storage.Header, error) {
	header := storage.Header{Version: stored.Version, Thread: stored.Thread, System: stored.System}
	if err := json.Unmarshal([]byte(stored.Tools), &header.Tools); err != nil {
		return header, fmt.Errorf("the header's tools: %w: %w", domain.ErrDamaged, err)
	}
	return header, nil
}

// tail is what the end of a log says, back to its last rewrite.
type tail struct {
	// size and lines measure the log without what is torn.
	size  int64
	lines int

	thread, step, reply, turn domain.Line
	unfinished                bool
	// settled says that a turn's end was met, so that all before it was synced.
	settled bool
	restart *domain.Restart
	// messages follow the restart, the newest first. If counted, so does the reply, and uncounted of them follow that.
	messages  []domain.Line
	uncounted int
	counted   bool
}

// tail leaves the messages out unless it is asked for them. A machine that dies can leave holes in
// what was not synced, so damage after the last turn's end makes all from there on a torn tail.
func (r Reader) tail(messages bool) (tail, error) {
	var t tail
	for l, err := range r.backward() {
		if err == nil {
			err = t.take(r, l, messages)
		}
		if errors.Is(err, domain.ErrDamaged) && !t.settled {
			t = tail{}
		} else if err != nil {
			return t, err
		}
		if t.restart != nil || !messages && t.thread.N > 0 && t.reply.N > 0 && t.turn.N > 0 {
			break
		}
	}
	if t.restart == nil {
		return t, nil
	}
	if t.turn.N == 0 {
		t.unfinished = t.restart.Latest.Unfinished
	}
	older := finder{Reader: r}
	carry := func(into *domain.Line, n int, kinds ...domain.Type) (err error) {
		if into.N == 0 && n > 0 {
			*into, err = older.find(n, kinds...)
		}
		return err
	}
	latest := t.restart.Latest
	return t, errors.Join(
		carry(&t.thread, latest.Thread, domain.Thread),
		carry(&t.step, latest.Step, domain.Step),
		carry(&t.reply, latest.Reply, domain.Step),
		carry(&t.turn, latest.Turn, domain.TurnStart, domain.TurnEnd))
}

// take notes the line before those that it has seen, and decodes it only if it matters.
func (t *tail) take(r Reader, l raw, messages bool) (err error) {
	if t.lines == 0 {
		t.size, t.lines = l.end(), l.n
	}
	var line domain.Line
	switch {
	case l.kind == domain.Thread && t.thread.N == 0:
		t.thread, err = r.decode(l)
	case (l.kind == domain.TurnStart || l.kind == domain.TurnEnd) && t.turn.N == 0:
		t.turn, err = r.decode(l)
		t.unfinished = l.kind == domain.TurnStart
	case l.kind == domain.Step && t.reply.N == 0:
		if line, err = r.decode(l); err == nil && domain.IsReply(line.Step) {
			t.reply, t.counted, t.uncounted = line, true, len(t.messages)
		}
		if t.step.N == 0 {
			t.step = line
		}
	case l.kind == domain.Message && messages:
		line, err = r.decode(l)
		t.messages = append(t.messages, line)
	case l.kind == domain.Rewrite:
		line, err = r.decode(l)
		t.restart = line.Rewrite
	case messages && !t.settled:
		_, err = r.decode(l) // only to find damage before more is appended to it
	}
	t.settled = t.settled || err == nil && l.kind == domain.TurnEnd
	return err
}

// describe brings the header's thread up to date.
func (t tail) describe(thread protocol.Thread) protocol.Thread {
	if t.thread.N > 0 {
		thread = *t.thread.Thread
	}
	if t.step.N > 0 {
		total := thread.TokenUsage.Total
		if thread.TokenUsage = t.step.Step.Thread; t.thread.N > t.step.N && total != (protocol.Usage{}) {
			thread.TokenUsage.Total = total // what subagents use is logged with the thread
		}
	}
	thread.UpdatedAt = max(thread.CreatedAt, t.used().Unix())
	return thread
}

// used is the time of the last work. A new name is none.
func (t tail) used() time.Time {
	if t.step.Time.After(t.turn.Time) {
		return t.step.Time
	}
	return t.turn.Time
}

func (t tail) state(header storage.Header, history []*protocol.Message) storage.State {
	state := storage.State{Header: header, History: history}
	state.Thread = t.describe(header.Thread)
	if t.reply.N > 0 {
		state.Replied, state.Model = t.reply.Time, t.reply.Step.Model
	}
	if t.counted {
		state.Counted = len(history) - t.uncounted
	}
	if t.unfinished {
		state.Unfinished = t.turn.Turn
	}
	return state
}

// Summary is a thread as it last was.
type Summary struct {
	Thread protocol.Thread
	// Used is when it last worked, and zero if it has no turn.
	Used time.Time
}

// Summary reads neither the history nor the header's values.
func (r Reader) Summary() (Summary, error) {
	l, err := r.first()
	if err != nil {
		return Summary{}, err
	}
	header, err := domain.Decode(l.text)
	if err != nil {
		return Summary{}, err
	}
	t, err := r.tail(false)
	if err == nil && t.thread.N == 0 {
		err = r.expandThread(&header.Header.Thread)
	}
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Thread: t.describe(header.Header.Thread)}
	if t.turn.N > 0 {
		summary.Used = t.used()
	}
	return summary, nil
}

func (r Reader) expandThread(thread *protocol.Thread) error {
	text, err := domain.Marshal(thread)
	if err == nil {
		text, err = domain.Expand(text, r.Value)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(text, thread)
}
