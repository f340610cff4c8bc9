package app

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
	compact "github.com/lintel/lintel/modules/compact/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// converse is the loop: ask the model, run its calls, and again, until it has no more, the gate agrees
// and the user has nothing to add.
func (t *turn) converse(ctx context.Context, first letter, form domain.Form) {
	speaker := newSpeaker(t)
	t.tell(prompt.Situation{Input: first.message.Text})
	t.deliver(first)
	if schema := t.params.OutputSchema; schema != nil {
		t.add(domain.Notice("End this turn with a message that is JSON alone, and fits this schema:\n" + string(schema)))
	}

	var repeats domain.Repeats
	var paths []string
	for violations, misfits := 0, 0; ctx.Err() == nil; {
		t.out.enter(protocol.PhaseProcessingInput)
		t.catchUp(paths)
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

		check, misfit := t.settle(ctx, t.scope()), form(reply.Text)
		switch {
		case len(check.Violations) > 0 && violations < domain.MaxSendBacks:
			violations++
			t.add(domain.SendBack(check))
		case misfit != nil && misfits < domain.MaxSendBacks:
			misfits++
			t.add(domain.Notice(fmt.Sprintf("That message does not fit the schema: %v. Send it again.", misfit)))
		case misfit != nil:
			t.check(fmt.Errorf("the model's answer does not fit the output schema: %w", misfit))
		case t.thread.inbox.seal():
			return
		}
	}

	// Input that was taken is kept, though this turn no longer answers it.
	t.thread.inbox.steer(false)
	t.catchUp(nil)
}

// catchUp tells the model what has happened since its last step.
func (t *turn) catchUp(paths []string) {
	letters, stale := t.thread.inbox.take()
	if stale || paths != nil {
		t.tell(prompt.Situation{Paths: paths})
	}
	for _, l := range letters {
		if l.input != nil {
			t.tell(prompt.Situation{Input: l.message.Text})
		}
		t.deliver(l)
	}
}

func (t *turn) tell(situation prompt.Situation) {
	situation.Setup = t.thread.setup()
	for _, section := range t.gear.sections(situation) {
		if news := domain.News(t.thread.journal.snapshot().History, section); news != nil {
			t.add(news)
			if section.Warning != "" {
				t.out.emit(protocol.Warning{Message: section.Warning})
			}
		}
	}
}

func (t *turn) deliver(l letter) {
	t.add(l.message)
	if l.input == nil {
		return
	}
	t.check(t.thread.journal.amend(func(info *protocol.Thread) {
		if info.Preview == "" {
			info.Preview = domain.Preview(l.message.Text)
		}
	}))
	t.out.item(protocol.UserMessage{Content: l.input})
}

// dispatch runs calls, and hands each result to keep as soon as it is there.
func (t *turn) dispatch(ctx context.Context, scope tools.Turn, calls []protocol.ToolCall, keep func(*protocol.Message)) (results []*protocol.Message) {
	t.settled = false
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
	t.dispatch(ctx, scope, []protocol.ToolCall{{ID: newID(), Name: "exec_command", Arguments: string(arguments)}}, func(result *protocol.Message) {
		t.add(domain.Notice("The user ran a command:\n$ " + command + "\n" + result.Text))
	})
	t.settle(ctx, scope)
}

func (t *turn) summarise(ctx context.Context, focus string) {
	t.settled = true
	newSpeaker(t).fit(ctx, compact.Manual, focus)
}
