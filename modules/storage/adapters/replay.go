package adapters

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// Encode gives the body of the request for a step, which sent this history. The header has the thread as it was then.
type Encode func(header storage.Header, history []*protocol.Message, step storage.Step) ([]byte, error)

// Request prints the request of a thread's nth model call, counted from 1: byte for byte, except to a terminal.
func (c Console) Request(id string, n int, encode Encode) error {
	var header storage.Header
	var history []*protocol.Message
	calls := 0
	for record, err := range c.Store.Records(id) {
		switch {
		case err != nil:
			return err
		case record.Header != nil:
			header = *record.Header
		case record.Thread != nil:
			header.Thread = *record.Thread
		case record.Message != nil:
			history = append(history, record.Message)
		case record.Rewrite != nil:
			history = record.Rewrite.History
		case record.Step != nil:
			if calls++; calls != n {
				continue
			}
			step := *record.Step
			if step.Sent < 0 || step.Sent > len(history) {
				return fmt.Errorf("rebuild request %d: it sent %d messages, and the log has %d", n, step.Sent, len(history))
			}
			body, err := encode(header, slices.Concat(history[:step.Sent], step.Extra), step)
			if err != nil {
				return fmt.Errorf("rebuild request %d: %w", n, err)
			}
			if c.Terminal {
				return c.print(string(body) + "\n")
			}
			_, err = c.Out.Write(body)
			return err
		}
	}
	return protocol.Errorf(protocol.CodeInvalid, "there is no request %d: the thread has %d model calls, counted from 1", n, calls)
}

// Replay prints all of a thread's evidence in order, with the turns that were taken back.
func (c Console) Replay(id string) error {
	r := replay{out: bufio.NewWriter(c.Out), tools: map[string]string{}}
	for record, err := range c.Store.Records(id) {
		if err != nil {
			return cmp.Or(err, r.out.Flush())
		}
		r.show(record)
	}
	r.showCalls()
	fmt.Fprintf(r.out, "\nIn all: %d model calls, %s\n", r.steps, spent(r.total))
	return r.out.Flush()
}

type replay struct {
	out   *bufio.Writer
	now   time.Time
	steps int
	total protocol.Usage
	// calls wait to be shown after the step that made them, and tools names those that have no result yet.
	calls []protocol.ToolCall
	tools map[string]string
}

// line prints an event. Its further lines are indented, so that no text can pass for an event.
func (r *replay) line(label string, parts ...string) {
	text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
	text = strings.ReplaceAll(plaintext.Inert(strings.TrimRight(text, "\r\n")), "\n", "\n"+strings.Repeat(" ", 28))
	fmt.Fprintf(r.out, "%s  %-12s  %s\n", r.now.Format("15:04:05.000"), label, text)
}

func (r *replay) show(record storage.Record) {
	if r.now = record.Time.Local(); record.Step == nil && record.Item == nil {
		r.showCalls()
	}
	switch {
	case record.Header != nil:
		r.thread(record.Header.Thread)
	case record.Thread != nil:
		r.thread(*record.Thread)
	case record.Turn != nil:
		r.turn(*record.Turn)
	case record.Message != nil:
		r.message(record.Message)
	case record.Rewrite != nil && record.Rewrite.RewoundTo != nil:
		r.line("rewind", "to "+cmp.Or(*record.Rewrite.RewoundTo, "the start"))
	case record.Rewrite != nil:
		r.line("rewrite", fmt.Sprintf("%s; the history has %d messages", record.Rewrite.Reason, len(record.Rewrite.History)))
	case record.Step != nil:
		step := record.Step
		r.steps, r.total = r.steps+1, r.total.Add(step.Usage)
		r.line("model call", fmt.Sprintf("#%d %s, %d messages, %v, %s", r.steps, step.Model, step.Sent+len(step.Extra), milliseconds(step.DurationMs), spent(step.Usage)), step.Error)
		r.showCalls()
	case record.Judged != nil:
		judged := record.Judged
		r.line("decision", strings.TrimSuffix(fmt.Sprintf("%s%s by %s: %s", tag(judged.ItemID), judged.Verdict, judged.By, judged.Reason), ": "))
	case record.Item != nil:
		e := describe(*record.Item)
		if e.status != "" {
			e.status = tag(record.Item.ID) + e.status
		}
		r.line(e.label, e.status, e.text, strings.Join(e.why, "\n"))
	}
}

// tag ties decisions to their item, among calls that ran side by side.
func tag(itemID string) string {
	if itemID == "" {
		return ""
	}
	return "[" + itemID[max(0, len(itemID)-6):] + "] "
}

func (r *replay) thread(thread protocol.Thread) {
	text := fmt.Sprintf("%s in %s, model %s, mode %s", thread.ID, thread.Cwd, thread.Model, thread.Mode)
	if thread.Name != "" {
		text += fmt.Sprintf(", named %q", thread.Name)
	}
	if thread.ForkedFromID != "" {
		text += ", forked from " + thread.ForkedFromID
	}
	if thread.Archived {
		text += ", archived"
	}
	r.line("thread", text)
}

func (r *replay) turn(turn protocol.Turn) {
	if turn.Status == protocol.TurnInProgress {
		fmt.Fprintln(r.out)
		r.line("turn", strings.TrimSuffix(fmt.Sprintf("%s started on %s, trace %s", turn.ID, r.now.Format(time.DateOnly), turn.TraceID), ", trace "))
		return
	}
	var cause string
	if turn.Error != nil {
		cause = turn.Error.Message
	}
	r.line("turn", fmt.Sprintf("%s in %v, %s", turn.Status, milliseconds(turn.DurationMs), spent(turn.Usage)), cause)
}

// message leaves the user's and the model's words to their items.
func (r *replay) message(message *protocol.Message) {
	switch message.Role {
	case protocol.RoleAssistant:
		r.calls = message.Calls
	case protocol.RoleNotice:
		r.line("notice", opening(message.Text))
	case protocol.RoleTool:
		name := r.tools[message.CallID]
		delete(r.tools, message.CallID)
		if message.Failed {
			name += " failed"
		}
		r.line("result", name, opening(message.Text))
	}
}

func (r *replay) showCalls() {
	for _, call := range r.calls {
		r.tools[call.ID] = call.Name
		r.line("tool call", call.Name+" "+opening(call.Arguments))
	}
	r.calls = nil
}

// opening is the start of a long text. The request of the next step has all of it.
func opening(text string) string {
	const maxLines, maxBytes = 8, 1000
	lines := strings.SplitAfterN(text[:min(len(text), maxBytes)], "\n", maxLines+1)
	start := strings.ToValidUTF8(strings.Join(lines[:min(len(lines), maxLines)], ""), "")
	if len(start) == len(text) {
		return text
	}
	return fmt.Sprintf("%s\n… %d more bytes", strings.TrimSuffix(start, "\n"), len(text)-len(start))
}
