package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
	compact "github.com/lintel/lintel/modules/compact/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// converse is the loop: ask the model, run its calls, and again, until it has no more, the gate agrees
// and the user has nothing to add.
func (t *turn) converse(ctx context.Context, first letter, form domain.Form) {
	speaker := newSpeaker(t)
	t.check(t.deliver(ctx, first))
	if schema := t.params.OutputSchema; schema != nil && ctx.Err() == nil {
		t.add(domain.Notice("Whatever else you were told of an answer's form, end this turn with a message that is JSON alone, and fits this schema:\n" + string(schema)))
	}

	var repeats domain.Repeats
	var paths []string
	for sentBack := (sendBacks{}); ctx.Err() == nil; {
		t.out.enter(protocol.PhaseProcessingInput)
		t.check(t.gear.Present())
		t.catchUp(ctx, paths)
		t.gather(ctx, false)
		reply := speaker.step(ctx)
		if reply == nil {
			break
		}
		if paths = nil; len(reply.Calls) > 0 {
			results := t.dispatch(ctx, t.scope(), reply.Calls, t.add)
			for _, result := range results {
				paths = append(paths, result.Paths...)
			}
			notice, err := repeats.Observe(reply.Calls, results)
			if t.check(err); notice != nil {
				t.add(notice)
			}
			continue
		}

		if t.out.enter(protocol.PhaseCompleting); t.gather(ctx, true) {
			continue
		}
		if objection := t.object(ctx, reply.Text, form, &sentBack); objection != nil {
			t.add(objection)
		} else if t.thread.inbox.seal() {
			return
		}
	}

	// Input that was taken is kept, though this turn no longer answers it.
	t.thread.inbox.steer(false)
	t.catchUp(context.WithoutCancel(ctx), nil)
}

// sendBacks counts how often each judge of a turn's ending has sent the model back.
type sendBacks struct{ gate, form, stop int }

// object returns what the model must attend to before the turn may end with its last message.
func (t *turn) object(ctx context.Context, last string, form domain.Form, count *sendBacks) *protocol.Message {
	if check := t.settle(ctx, t.scope()); len(check.Violations) > 0 && count.gate < domain.MaxSendBacks {
		count.gate++
		return domain.SendBack(check)
	}
	if misfit := form(last); misfit != nil {
		if count.form++; count.form <= domain.MaxSendBacks {
			return domain.Notice(fmt.Sprintf("That message does not fit the schema: %v. Send it again.", misfit))
		}
		t.check(fmt.Errorf("the model's answer does not fit the output schema: %w", misfit))
	}
	if t.gear.Stop == nil || ctx.Err() != nil {
		return nil
	}
	if reason := t.gear.Stop(ctx, t.scope(), last, count.stop > 0); reason != "" {
		if count.stop++; count.stop <= domain.MaxSendBacks {
			return domain.Notice(reason)
		}
		t.settled = false // the reason may be a violation that a hook has made
		t.out.emit(protocol.Warning{Message: fmt.Sprintf("The turn ends although it was asked to go on again, after %d times: %s", domain.MaxSendBacks, reason)})
	}
	return nil
}

// gather tells the model the news from its subagents, and reports whether there was any.
func (t *turn) gather(ctx context.Context, wait bool) bool {
	if t.gear.Gather == nil {
		return false
	}
	news := t.gear.Gather(ctx, wait)
	if news != "" {
		t.add(domain.Notice(news))
	}
	return news != ""
}

// catchUp tells the model what has happened since its last step.
func (t *turn) catchUp(ctx context.Context, paths []string) {
	letters, stale := t.thread.inbox.take()
	if stale || paths != nil {
		t.tell(prompt.Situation{Paths: paths})
	}
	for _, l := range letters {
		if err := t.deliver(ctx, l); err != nil {
			t.out.emit(protocol.Warning{Message: err.Error()})
		}
	}
}

func (t *turn) tell(situation prompt.Situation) {
	situation.Setup, situation.Unattended = t.thread.setup(), t.thread.unattended()
	if situation.Input != "" {
		for _, message := range t.thread.journal.snapshot().History {
			if message.Topic != "" {
				situation.Told = append(situation.Told, message.Topic)
			}
		}
	}
	for _, section := range t.gear.sections(situation) {
		if news := domain.News(t.thread.journal.snapshot().History, section); news != nil {
			t.add(news)
			if section.Warning != "" {
				t.out.emit(protocol.Warning{Message: section.Warning})
			}
		}
	}
}

// deliver adds a letter to the history, or says why the user's was not admitted.
func (t *turn) deliver(ctx context.Context, l letter) error {
	if l.input == nil && l.objective == "" {
		t.add(l.message)
		return nil
	}
	text := cmp.Or(l.objective, l.message.Text)
	var before []*protocol.Message
	if t.gear.Admit != nil {
		var err error
		if before, err = t.gear.Admit(ctx, t.scope(), text); err != nil {
			return err
		}
	}
	t.tell(prompt.Situation{Input: text})
	for _, message := range append(before, l.message) {
		t.add(message)
	}
	if t.name(text); l.input != nil {
		t.out.item(protocol.UserMessage{Content: l.input})
	}
	return nil
}

// name gives a thread its preview, if it has none.
func (t *turn) name(text string) {
	t.check(t.thread.journal.amend(func(info *protocol.Thread) {
		if info.Preview == "" {
			info.Preview = domain.Preview(text)
		}
	}))
}

// dispatch runs calls, and hands each result to keep as soon as it is there.
func (t *turn) dispatch(ctx context.Context, scope tools.Turn, calls []protocol.ToolCall, keep func(*protocol.Message)) (results []*protocol.Message) {
	t.settled, t.called = false, true
	t.out.enter(protocol.PhaseSchedulingTools)
	for result := range t.gear.Tools.Run(ctx, scope, calls) {
		keep(result)
		results = append(results, result)
	}
	t.out.enter(protocol.PhaseAggregatingResults)
	return results
}

// shell runs the user's own command along the same road as the model's.
func (t *turn) shell(ctx context.Context, command string) {
	arguments, _ := json.Marshal(map[string]string{"cmd": command}) // strings always encode
	scope := t.scope()
	scope.User = true
	// What it changes is the user's own work, which undo leaves alone.
	scope.Changing = func(context.Context, patch.Plan) func() { return func() {} }
	t.dispatch(ctx, scope, []protocol.ToolCall{{ID: newID(), Name: "exec_command", Arguments: string(arguments)}}, func(result *protocol.Message) {
		t.add(domain.Notice("The user ran a command:\n$ " + command + "\n" + result.Text))
	})
	t.settle(ctx, scope)
}

// call runs one tool for a client.
func (t *turn) call(ctx context.Context, call protocol.ToolCall) {
	t.name(call.Name + " " + call.Arguments)
	t.dispatch(ctx, t.scope(), []protocol.ToolCall{call}, func(result *protocol.Message) {
		t.add(domain.Notice("The user ran the tool " + call.Name + ":\n" + result.Text))
		if result.Failed {
			t.check(errors.New(strings.TrimPrefix(result.Text, "Error: ")))
		}
	})
	if ctx.Err() == nil {
		t.out.enter(protocol.PhaseCompleting)
		t.gather(ctx, true)
		t.settle(ctx, t.scope())
	}
}

func (t *turn) summarise(ctx context.Context, focus string) {
	t.settled = true
	newSpeaker(t).fit(ctx, compact.Need{Cause: compact.Manual, Focus: focus})
}
