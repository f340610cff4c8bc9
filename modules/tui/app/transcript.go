package app

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/markdown"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// keptOutput is how much of a running item's output is held for the live area, and ownOutput the most
// of the user's own command that is printed unfolded.
const keptOutput, ownOutput = 4 << 10, 32 << 10

// transcript turns items into finished lines, and holds those that are still open. What it has handed
// to the terminal it forgets, so its work does not grow with the thread.
type transcript struct {
	// topic is that of the last lines, if addUnder added them.
	topic string

	look show.Look
	done []text.Line
	open []*openItem
	// held are the blocks that wait for the end of a message.
	held [][]text.Line
	// started says that anything has been printed, and brief that the last thing was a call of one line.
	started, brief bool
	// printed holds the ids of the items and turns that are finished, and spilled those of the calls whose diff or plan a question showed.
	printed, spilled map[string]bool
	// backlog counts the bytes of messages that have come since the last advance.
	backlog int
	// reply is the model's last message.
	reply string
	// own is the command that the user last ran by hand, for the sake of its output.
	own string
}

type openItem struct {
	protocol.Item
	output []byte
	// The rest belongs to a message. begun says that a part of it is finished.
	stream markdown.Stream
	text   strings.Builder
	begun  bool
}

func mark(set *map[string]bool, id string) (fresh bool) {
	if *set == nil {
		*set = map[string]bool{}
	}
	fresh, (*set)[id] = !(*set)[id], true
	return fresh
}

// add prints a block after a blank line.
func (t *transcript) add(lines []text.Line) {
	if len(lines) == 0 {
		return
	}
	if t.started {
		t.done = append(t.done, text.Line{})
	}
	t.done, t.started, t.brief, t.topic = append(t.done, lines...), true, false, ""
}

// interject is add for news of other work, which must not land in the middle of a message.
func (t *transcript) interject(blocks ...[]text.Line) {
	if t.held = append(t.held, blocks...); slices.ContainsFunc(t.open, func(o *openItem) bool { return o.begun }) {
		return
	}
	for _, lines := range t.held {
		t.add(lines)
	}
	t.held = nil
}

// addUnder leaves the heading out if the lines just before were on the same topic.
func (t *transcript) addUnder(heading []text.Line, topic string, lines []text.Line) {
	if len(lines) == 0 {
		return
	}
	if t.topic != topic {
		t.add(heading)
	}
	t.done, t.topic = append(t.done, lines...), topic
}

func (t *transcript) note(message string) { t.add(t.look.Note(message)) }
func (t *transcript) warn(message string) { t.add(t.look.Warning(message)) }
func (t *transcript) fail(err error)      { t.add(t.look.Failure(sentence(err.Error()))) }

// take gives the lines that have been finished since the last time.
func (t *transcript) take() (done []text.Line) {
	done, t.done = t.done, nil
	return done
}

func (t *transcript) find(id string) *openItem {
	if i := slices.IndexFunc(t.open, func(o *openItem) bool { return o.ID == id }); i >= 0 {
		return t.open[i]
	}
	return nil
}

func (t *transcript) start(item protocol.Item) {
	if t.find(item.ID) == nil && !t.printed[item.ID] {
		t.open = append(t.open, &openItem{Item: item})
	}
}

func (t *transcript) extend(delta protocol.Delta) {
	o := t.find(delta.ItemID)
	if o == nil {
		return
	}
	if _, ok := o.Body.(protocol.AgentMessage); ok {
		t.backlog += len(delta.Delta)
		o.stream.Write(delta.Delta)
		o.text.WriteString(delta.Delta)
	} else if o.output = append(o.output, delta.Delta...); len(o.output) > 2*keptOutput {
		o.output = slices.Clone(o.output[len(o.output)-keptOutput:])
	}
}

// catchUp takes an open item as far as it has come.
func (t *transcript) catchUp(item protocol.Item) {
	t.start(item)
	if message, ok := item.Body.(protocol.AgentMessage); ok && t.find(item.ID) != nil {
		if rest, ok := strings.CutPrefix(message.Text, t.find(item.ID).text.String()); ok {
			t.extend(protocol.Delta{ItemID: item.ID, Delta: rest})
		}
	}
}

func (t *transcript) complete(item protocol.Item) {
	o := t.find(item.ID)
	t.open = slices.DeleteFunc(t.open, func(other *openItem) bool { return other == o })
	if !mark(&t.printed, item.ID) {
		return
	}
	look := t.look
	switch body := item.Body.(type) {
	case protocol.CommandExecution:
		if body.Command == t.own {
			look.Whole, t.own = len(body.AggregatedOutput) <= ownOutput, ""
		}
	case protocol.AgentMessage:
		if !body.Abandoned && body.Text != "" {
			t.reply = body.Text
		}
		if o == nil || !o.begun {
			break
		}
		if rest, ok := strings.CutPrefix(body.Text, o.text.String()); ok {
			o.stream.Write(rest)
		}
		if t.continueWith(o, o.stream.End(t.look.Width)); body.Abandoned {
			t.done = append(t.done, t.look.Abandoned()...)
		}
		t.interject()
		return
	case protocol.FileChange:
		if t.spilled[item.ID] || body.Agent != "" {
			t.interject(t.look.Edit(body, !t.spilled[item.ID]))
			return
		}
	case protocol.ToolUse:
		if t.spilled[item.ID] && body.Tool == "propose_plan" {
			body.Arguments = nil
			item.Body = body
		}
	}
	lines := look.Item(item.Body)
	brief := isCall(item.Body) && len(lines) == 1
	if brief && t.brief {
		t.done = append(t.done, lines...)
	} else if t.add(lines); len(lines) > 0 {
		t.brief = brief
	}
}

func isCall(body protocol.ItemBody) bool {
	switch body.(type) {
	case protocol.UserMessage, protocol.AgentMessage, protocol.Reasoning:
		return false
	}
	return true
}

func (t *transcript) continueWith(o *openItem, lines []text.Line) {
	if len(lines) == 0 {
		return
	}
	if o.begun {
		t.done, t.topic = append(t.done, lines...), ""
	} else {
		t.add(lines)
		o.begun = true
	}
}

// advance finishes what it can of a streaming message, and gives the lines of all that is open.
func (t *transcript) advance() (live []text.Line) {
	brief := t.brief
	t.backlog = 0
	for i, o := range t.open {
		var lines []text.Line
		if _, ok := o.Body.(protocol.AgentMessage); ok {
			var done []text.Line
			done, lines = o.stream.Advance(t.look.Width)
			t.continueWith(o, done)
		} else if len(t.open)-i <= mostActivity {
			lines = t.look.Running(o.Body, string(o.output))
		}
		if len(lines) == 0 {
			continue
		}
		was := brief
		if brief = isCall(o.Body) && len(lines) == 1; !o.begun && (!was || !brief) {
			live = append(live, text.Line{})
		}
		live = append(live, lines...)
	}
	return live
}

// flush prints what has come of the open messages, and drops the other open items.
func (t *transcript) flush() {
	for _, o := range t.open {
		if _, ok := o.Body.(protocol.AgentMessage); ok {
			t.continueWith(o, o.stream.End(t.look.Width))
		}
	}
	t.open = nil
	t.interject()
}

// end closes a turn.
func (t *transcript) end(turn protocol.Turn) {
	if mark(&t.printed, turn.ID) {
		t.add(t.look.Ending(turn))
	}
}

// replay prints what has not been printed of some turns. The last item of a running one may be open.
func (t *transcript) replay(turns []protocol.Turn) {
	for _, turn := range turns {
		running := turn.Status == protocol.TurnInProgress
		for i, item := range turn.Items {
			if _, afterwards := item.Body.(protocol.Restore); afterwards {
				t.end(turn)
			}
			if running && show.Unfinished(item.Body, i == len(turn.Items)-1) {
				t.catchUp(item)
			} else {
				t.complete(item)
			}
		}
		if !running {
			t.end(turn)
		}
	}
}

// sentence gives an error's words a capital, unless they start with a name that has its own spelling.
func sentence(message string) string {
	first, _, _ := strings.Cut(message, " ")
	if first == "" || strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") != "" {
		return message
	}
	return strings.ToUpper(message[:1]) + message[1:]
}
