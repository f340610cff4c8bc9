package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
)

// The submissions in this file start, steer and end turns.

func (t *thread) letter(dir string, input []protocol.Input) (letter, error) {
	message, err := domain.UserMessage(input, func(piece protocol.Input) (protocol.Image, error) { return t.engine.loadImage(dir, piece) })
	return letter{message: message, input: input}, err
}

func (t *thread) startTurn(ctx context.Context, params protocol.TurnStartParams) (protocol.TurnResult, error) {
	gear, err := t.gearWith(ctx, params.Setup)
	if err != nil {
		return protocol.TurnResult{}, err
	}
	first, err := t.letter(gear.Setup.Cwd, params.Input)
	if err != nil {
		return protocol.TurnResult{}, err
	}
	form, err := domain.CompileForm(params.OutputSchema)
	if err != nil {
		return protocol.TurnResult{}, err
	}
	return t.enqueue(params, func(ctx context.Context, r *turn) { r.converse(ctx, first, form) })
}

func (t *thread) compact(_ context.Context, params protocol.ThreadCompactParams) (protocol.TurnResult, error) {
	return t.enqueue(protocol.TurnStartParams{}, func(ctx context.Context, r *turn) { r.summarise(ctx, params.Focus) })
}

func (t *thread) shell(_ context.Context, params protocol.ThreadShellParams) (protocol.TurnResult, error) {
	if strings.TrimSpace(params.Command) == "" {
		return protocol.TurnResult{}, protocol.Errorf(protocol.CodeInvalid, "the command is empty")
	}
	return t.enqueue(protocol.TurnStartParams{}, func(ctx context.Context, r *turn) { r.shell(ctx, params.Command) })
}

func (t *thread) tool(_ context.Context, params protocol.ThreadToolParams) (protocol.TurnResult, error) {
	call := protocol.ToolCall{ID: newID(), Name: params.Tool, Arguments: cmp.Or(string(params.Arguments), "{}")}
	return t.enqueue(protocol.TurnStartParams{}, func(ctx context.Context, r *turn) { r.call(ctx, call) })
}

func (t *thread) idle() error {
	if len(t.turns) > 0 {
		return protocol.Errorf(protocol.CodeConflict, "turn %s is still running", t.turns[0].id)
	}
	return nil
}

func (t *thread) enqueue(params protocol.TurnStartParams, work func(context.Context, *turn)) (protocol.TurnResult, error) {
	return t.enqueueTowards("", params, work)
}

func (t *thread) enqueueTowards(objective string, params protocol.TurnStartParams, work func(context.Context, *turn)) (protocol.TurnResult, error) {
	if err := t.idle(); err != nil && (!params.Queue || len(t.turns) > maxWaiting) {
		return protocol.TurnResult{}, err
	}
	id := newID()
	result := protocol.Turn{ID: id, TraceID: cmp.Or(params.TraceID, strings.ReplaceAll(id, "-", "")), Status: protocol.TurnInProgress, Objective: objective}
	next := newTurn(t, params, result, work)
	if err := next.findHost(); err != nil {
		return protocol.TurnResult{}, err
	}
	if t.turns = append(t.turns, next); len(t.turns) == 1 {
		t.advance()
	}
	return protocol.TurnResult{Turn: result}, nil
}

// advance runs the first turn of the queue.
func (t *thread) advance() {
	running := t.turns[0]
	t.undone = nil
	t.inbox.steer(running.params.Input != nil)
	// The setup is taken here, in the queue, so that no change falls between this and the turn's start.
	var err error
	running.gear, err = t.gearWith(running.ctx, running.params.Setup)
	running.check(err)
	t.turnSetup.Store(new(running.gear.Setup))
	t.running.Store(running)
	leave := running.visit()
	go func() {
		result := running.run()
		leave()
		// A client that hears of the end may start the next turn at once.
		t.submit(func() {
			last := t.turnSetup.Swap(nil)
			t.running.Store(nil)
			t.workshop.vacate(t.setup().Cwd)
			t.reviewGoal(running)
			t.outlet.publish(result.ID, protocol.TurnCompleted{Turn: result})
			if t.turns = t.turns[1:]; result.Status != protocol.TurnDone {
				t.drop(func(*turn) bool { return true })
			}
			if len(t.turns) > 0 {
				t.advance()
			} else {
				t.pursue(domain.Sequel(running.params, *last, result.TraceID))
			}
		})
		close(running.done)
		if t.outlet.audience.empty() {
			_ = t.engine.release(t.id) // nobody is left to tell
		}
	}()
}

// drop ends turns that have not started. They leave no trace in the log.
func (t *thread) drop(chosen func(*turn) bool) {
	t.turns = slices.DeleteFunc(t.turns, func(waiting *turn) bool {
		if !chosen(waiting) {
			return false
		}
		t.outlet.publish(waiting.id, protocol.TurnCompleted{Turn: protocol.Turn{ID: waiting.id, Status: protocol.TurnInterrupted}})
		return true
	})
}

func (t *thread) steer(_ context.Context, params protocol.TurnSteerParams) (protocol.TurnSteerResult, error) {
	l, err := t.letter(t.setup().Cwd, params.Input)
	if err != nil {
		return protocol.TurnSteerResult{}, err
	}
	if len(t.turns) > 0 && cmp.Or(params.ExpectedTurnID, t.turns[0].id) != t.turns[0].id {
		return protocol.TurnSteerResult{}, protocol.Errorf(protocol.CodeConflict, "the running turn is %s, not %s", t.turns[0].id, params.ExpectedTurnID)
	}
	if len(t.turns) == 0 || !t.inbox.put(l) {
		return protocol.TurnSteerResult{}, protocol.Errorf(protocol.CodeConflict, "no turn that takes input is running")
	}
	return protocol.TurnSteerResult{TurnID: t.turns[0].id}, nil
}

func (t *thread) interrupt(_ context.Context, params protocol.TurnInterruptParams) (protocol.Empty, error) {
	named := func(r *turn) bool { return r.id == params.TurnID }
	switch slices.IndexFunc(t.turns, named) {
	case -1:
		return protocol.Empty{}, protocol.Errorf(protocol.CodeConflict, "turn %q is not running", params.TurnID)
	case 0:
		t.turns[0].cancel(errInterrupted)
	default:
		t.drop(named)
	}
	return protocol.Empty{}, nil
}

func (t *thread) answer(_ context.Context, params protocol.ApprovalAnswerParams) (protocol.Empty, error) {
	if d := params.Decision; !d.Yes() && d != protocol.Decline && d != protocol.Cancel {
		return protocol.Empty{}, protocol.Errorf(protocol.CodeInvalid, "unknown decision %q", d)
	}
	if !t.outlet.audience.answer(params.ApprovalID, params.Answer) {
		return protocol.Empty{}, protocol.Errorf(protocol.CodeNotFound, "no approval %q is waiting", params.ApprovalID)
	}
	return protocol.Empty{}, nil
}
