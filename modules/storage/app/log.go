package app

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	storage "github.com/lintel/lintel/modules/storage/contract"
	"github.com/lintel/lintel/modules/storage/domain"
)

// Medium is a Source with one writer.
type Medium interface {
	Source
	// Keep stores a value, and must not hold on to its bytes.
	Keep(hash string, value []byte) error
	// Extend sets aside whatever follows the first size bytes, and writes the line there.
	Extend(size int64, line []byte) error
	Sync() error
	Close() error
}

// maxBacklog bounds the bytes that wait for a full disk.
const maxBacklog = 64 << 20

// Log implements storage.Log.
type Log struct {
	medium Medium
	header storage.Header
	path   string

	mu     sync.Mutex
	size   int64
	lines  int
	latest domain.Latest
	// live has the line of each message of the history.
	live map[*protocol.Message]int
	// backlog holds the lines that could not be written. They go first, so that the log has no gap.
	backlog [][]byte
	waiting int
	// refused is the message of the last Append, if that failed.
	refused *protocol.Message
	// ended is why no more is taken.
	ended error
}

// Create starts a log on an empty medium.
func Create(medium Medium, path string, header storage.Header) (*Log, storage.State, error) {
	header.Version, header.Thread = storage.Version, stored(header.Thread)
	tools, err := domain.Marshal(header.Tools)
	if err != nil {
		return nil, storage.State{}, err
	}
	opening := domain.Opening{Version: header.Version, Thread: header.Thread, System: header.System, Tools: string(tools)}
	text, err := domain.Marshal(domain.Line{N: 1, Type: domain.Header, Time: time.Now().UTC(), Header: &opening})
	if err != nil {
		return nil, storage.State{}, err
	}
	l := &Log{medium: medium, header: header, path: path, lines: 1, live: map[*protocol.Message]int{}}
	return l, l.adopt(tail{}, nil, nil), l.write(text, domain.LargeHeader)
}

// Open goes on with the log in the first size bytes of a medium.
func Open(medium Medium, path string, size int64) (*Log, storage.State, error) {
	r := Reader{medium, size}
	header, err := r.header()
	if err != nil {
		return nil, storage.State{}, err
	}
	t, err := r.tail(true)
	if err != nil {
		return nil, storage.State{}, err
	}
	history, numbers, err := r.history(t)
	if err != nil {
		return nil, storage.State{}, err
	}
	latest := domain.Latest{Thread: t.thread.N, Step: t.step.N, Reply: t.reply.N, Turn: t.turn.N, Unfinished: t.unfinished}
	l := &Log{medium: medium, header: header, path: path, size: t.size, lines: t.lines, latest: latest}
	return l, l.adopt(t, history, numbers), nil
}

func (l *Log) adopt(t tail, history []*protocol.Message, numbers []int) storage.State {
	l.remember(history, numbers)
	state := t.state(l.header, history)
	state.Thread.Path = l.path
	return state
}

func (l *Log) remember(history []*protocol.Message, numbers []int) {
	l.live = make(map[*protocol.Message]int, len(history))
	for i, message := range history {
		l.live[message] = numbers[i]
	}
}

// stored drops what holds only for this process or this place.
func stored(thread protocol.Thread) protocol.Thread {
	thread.Path, thread.Phase, thread.Turns = "", "", nil
	return thread
}

// Append implements storage.Log.
func (l *Log) Append(record storage.Record) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	line := domain.Line{
		Time: cmp.Or(record.Time, time.Now()).UTC(), TurnID: record.TurnID,
		Turn: record.Turn, Message: record.Message, Step: record.Step, Item: record.Item, Judged: record.Judged,
	}
	if record.Thread != nil {
		line.Thread = new(stored(*record.Thread))
	}
	err := l.ended
	if err == nil && record.Rewrite != nil {
		err = l.rewrite(line, record.Rewrite)
	} else if err == nil && (record.Message == nil || record.Message != l.refused) {
		err = l.queue(line)
	}
	l.refused = nil
	if err = cmp.Or(err, l.flush()); err != nil {
		l.refused = record.Message
		return fmt.Errorf("append to the thread's log: %w", err)
	}
	return nil
}

func (l *Log) rewrite(line domain.Line, rewrite *storage.Rewrite) error {
	numbers := make([]int, len(rewrite.History))
	for i, message := range rewrite.History {
		if l.live[message] == 0 {
			if err := l.queue(domain.Line{Type: domain.Part, Time: line.Time, TurnID: line.TurnID, Message: message}); err != nil {
				return err
			}
		}
		numbers[i] = l.live[message]
	}
	err := l.restart(line, domain.Restart{Reason: rewrite.Reason, History: numbers, Latest: l.latest})
	if err == nil {
		l.remember(rewrite.History, numbers)
	}
	return err
}

// restart never waits in the backlog: after an error, the caller goes on with the history that it has.
func (l *Log) restart(line domain.Line, restart domain.Restart) error {
	line.N, line.Type, line.Rewrite = l.lines+1, domain.Rewrite, &restart
	text, err := domain.Marshal(line)
	if err = cmp.Or(err, l.flush()); err == nil {
		err = l.write(text, domain.LargeValue)
	}
	if err == nil {
		l.lines, l.latest = line.N, restart.Latest
	}
	return err
}

// queue gives a line its place in the log.
func (l *Log) queue(line domain.Line) error {
	if domain.TypeOf(line) == "" {
		return errors.New("the record is empty, or a second header")
	}
	line.N, line.Type = l.lines+1, cmp.Or(line.Type, domain.TypeOf(line))
	text, err := domain.Marshal(line)
	if err != nil {
		return err
	}
	l.lines, l.backlog, l.waiting = line.N, append(l.backlog, text), l.waiting+len(text)
	switch line.Type {
	case domain.Message, domain.Part:
		l.live[line.Message] = line.N
	case domain.Thread:
		l.latest.Thread = line.N
	case domain.Step:
		if l.latest.Step = line.N; domain.IsReply(line.Step) {
			l.latest.Reply = line.N
		}
	case domain.TurnStart, domain.TurnEnd:
		l.latest.Turn, l.latest.Unfinished = line.N, line.Type == domain.TurnStart
	}
	return nil
}

func (l *Log) flush() error {
	for len(l.backlog) > 0 {
		if err := l.write(l.backlog[0], domain.LargeValue); err != nil {
			if l.waiting > maxBacklog {
				l.backlog, l.ended = nil, fmt.Errorf("the thread must be opened again: %w", err)
			}
			return err
		}
		l.waiting -= len(l.backlog[0])
		l.backlog[0], l.backlog = nil, l.backlog[1:]
	}
	return l.ended
}

// write stores a line's values before the line that refers to them.
func (l *Log) write(text []byte, large int) error {
	text, err := domain.Shrink(text, large, l.medium.Keep)
	if err == nil {
		err = l.medium.Extend(l.size, text)
	}
	if err == nil {
		l.size += int64(len(text))
	}
	return err
}

// Rewind implements storage.Log.
func (l *Log) Rewind(turnID string) (storage.State, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	state, err := l.rewind(turnID)
	if err != nil {
		return state, fmt.Errorf("rewind the thread: %w", err)
	}
	return state, nil
}

func (l *Log) rewind(turnID string) (storage.State, error) {
	if err := l.flush(); err != nil {
		return storage.State{}, err
	}
	r := Reader{l.medium, l.size}
	history, numbers, err := r.historyAfter(turnID)
	if err != nil {
		return storage.State{}, err
	}
	now, err := r.tail(false)
	if err != nil {
		return storage.State{}, err
	}
	restart := domain.Restart{Reason: "rewind", History: append([]int{}, numbers...), RewoundTo: &turnID, Latest: l.latest}
	restart.Latest.Unfinished, now.unfinished, now.counted = false, false, false
	if err := l.restart(domain.Line{Time: time.Now().UTC()}, restart); err != nil {
		return storage.State{}, err
	}
	return l.adopt(now, history, numbers), nil
}

// Sync implements storage.Log.
func (l *Log) Sync() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := cmp.Or(l.flush(), l.medium.Sync()); err != nil {
		return fmt.Errorf("sync the thread's log: %w", err)
	}
	return nil
}

var errClosed = errors.New("the log is closed")

// Close implements storage.Log.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if errors.Is(l.ended, errClosed) {
		return nil
	}
	err := cmp.Or(l.flush(), l.medium.Close())
	l.backlog, l.live, l.ended = nil, nil, errClosed
	if err != nil {
		return fmt.Errorf("close the thread's log: %w", err)
	}
	return nil
}
