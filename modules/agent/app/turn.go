package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	"github.com/lintel/lintel/modules/agent/domain"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
	storage "github.com/lintel/lintel/modules/storage/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

var errInterrupted = errors.New("the turn was interrupted")

// settleGrace bounds the architecture check of a turn that was cut short.
const settleGrace = 3 * time.Second

// turn is the frame around one piece of work: its start, its checkpoint, the gate's last word, its end.
type turn struct {
	id     string
	thread *thread
	out    *outlet
	params protocol.TurnStartParams
	work   func(context.Context, *turn)

	ctx    context.Context
	cancel context.CancelCauseFunc
	done   chan struct{}
	// host is the parent's turn that this one is a part of, and guests are the turns that are part of this one.
	host   *turn
	guests guests
	// overBudget says that the thread's goal ran out of tokens during this turn.
	overBudget atomic.Bool

	// The rest belongs to the turn's own goroutine.
	gear       gear
	checkpoint checkpoint.Turn
	warnOnce   sync.Once
	riskOnce   sync.Once
	settled    bool
	called     bool // whether it has called a tool
	result     protocol.Turn
}

func newTurn(t *thread, params protocol.TurnStartParams, result protocol.Turn, work func(context.Context, *turn)) *turn {
	ctx := context.WithValue(context.Background(), agent.Steered{}, (<-chan struct{})(t.inbox.steered))
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, audienceKey{}, t.outlet.audience))
	return &turn{id: result.ID, thread: t, out: t.outlet, params: params, work: work, ctx: ctx, cancel: cancel, done: make(chan struct{}), result: result}
}

func (t *turn) run() protocol.Turn {
	defer t.cancel(nil)
	began := time.Now()
	t.result.StartedAt = began.Unix()
	t.out.follow(running{t.id, t.cancel})
	defer t.out.follow(running{})
	t.check(t.thread.journal.record(t.id, storage.Record{Turn: &t.result}))
	t.out.emit(protocol.TurnStarted{Turn: t.result})
	t.out.enter(protocol.PhaseProcessingInput)

	if t.gear.Model != nil {
		t.checkpoint = t.beginCheckpoint()
		t.work(t.ctx, t)
		t.result.Usage = t.result.Usage.Add(t.guests.dismiss())
		t.wrapUp()
	}
	t.thread.inbox.steer(false)

	t.result.DurationMs = time.Since(began).Milliseconds()
	t.conclude(context.Cause(t.ctx))
	if err := cmp.Or(t.thread.journal.record(t.id, storage.Record{Turn: &t.result}), t.thread.journal.log.Sync()); err != nil && t.result.Error == nil {
		t.conclude(err)
	}
	if t.result.Error != nil {
		t.out.enter(protocol.PhaseError)
	}
	t.out.enter(protocol.PhaseIdle)
	return t.result
}

// scope is what tools and gates get to know, with the setup as it is now.
func (t *turn) scope() tools.Turn {
	return tools.Turn{
		ID: t.id, ThreadID: t.thread.id, TraceID: t.result.TraceID, Setup: t.thread.setup(),
		Emit: t.emit, Ask: t.out.ask, Unattended: t.thread.unattended(), Changing: t.changing,
	}
}

func (t *turn) changing(ctx context.Context, plan patch.Plan) (done func()) {
	done, err := t.checkpoint.Changing(ctx, plan)
	if errors.Is(err, checkpoint.ErrNoRoom) && t.thread.setup().Mode != protocol.ModeYolo {
		t.riskOnce.Do(func() {
			if !t.out.ask(ctx, protocol.Approval{Reason: "Go on without undo for this turn?", Text: err.Error()}).Decision.Yes() {
				t.check(fmt.Errorf("%w; free some space, or use yolo mode to go on without undo", err))
			}
		})
	}
	if err != nil && ctx.Err() == nil {
		t.warnOnce.Do(func() { t.out.emit(protocol.Warning{Message: "Undo will not cover all of this turn: " + err.Error()}) })
	}
	return done
}

// settle hears the architecture gate.
func (t *turn) settle(ctx context.Context, scope tools.Turn) protocol.ArchitectureCheck {
	t.out.enter(protocol.PhaseCompleting)
	check := t.gear.Settle(ctx, scope)
	t.settled, t.result.Architecture = ctx.Err() == nil, nil
	if !reflect.ValueOf(check).IsZero() {
		t.out.item(check)
	}
	if len(check.Violations) > 0 || len(check.Unapproved) > 0 || check.Unchecked != "" {
		t.result.Architecture = &check
	}
	return check
}

// wrapUp accounts for what the turn changed, also if it was cut short. It asks no more questions.
func (t *turn) wrapUp() {
	lasting := context.WithoutCancel(t.ctx)
	if !t.settled {
		grace, stop := context.WithTimeout(lasting, settleGrace)
		defer stop()
		scope := t.scope()
		scope.Ask = func(context.Context, protocol.Approval) protocol.Answer { return protocol.Nobody }
		t.settle(grace, scope)
	}
	t.out.enter(protocol.PhaseCompleting)

	changes, err := t.checkpoint.End(lasting)
	if err != nil {
		t.out.emit(protocol.Warning{Message: "This turn cannot be undone: " + err.Error()})
	}
	var diff strings.Builder
	for _, change := range changes {
		diff.WriteString(change.Diff)
		t.result.Files = append(t.result.Files, domain.Tallied(change))
	}
	if len(changes) > 0 {
		t.out.emit(protocol.DiffUpdated{Diff: diff.String()})
	}
}

func (t *turn) conclude(cause error) {
	switch {
	case cause == nil:
		t.result.Status = protocol.TurnDone
	case errors.Is(cause, errInterrupted):
		t.result.Status = protocol.TurnInterrupted
	default:
		t.result.Status = protocol.TurnFailed
		t.result.Error = &protocol.Error{Code: protocol.CodeFailed, Message: cause.Error()}
	}
}

func (t *turn) add(message *protocol.Message) { t.check(t.thread.journal.add(t.id, message)) }

// check ends the turn on an error. The first cause stands.
func (t *turn) check(err error) {
	if err != nil {
		t.cancel(err)
	}
}
