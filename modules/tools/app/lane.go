package app

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// width is the most calls that run side by side.
const width = 10

// lane schedules one batch, or the nested calls of one tool. Calls enter one at a time. A safe one takes
// one slot, and any other takes them all.
type lane struct {
	road  *road
	door  sync.Mutex
	slots chan struct{}
	// nested says that a tool makes the calls, not the model.
	nested bool
	// vetoed says that the user has turned the model's batch down, so its later changes do not run.
	vetoed atomic.Bool
}

func newLane(r *road) *lane { return &lane{road: r, slots: make(chan struct{}, width)} }

// admit prepares a call once all that could change its ground has run, and returns when it may start.
// The caller must call finish. Its waits are bounded, because calls end soon after their context.
func (l *lane) admit(ctx context.Context, turn tools.Turn, call protocol.ToolCall) (finish func() tools.Result, alone bool) {
	l.door.Lock()
	defer l.door.Unlock()
	held := 0
	hold := func(slots int) {
		for ; held < slots; held++ {
			l.slots <- struct{}{}
		}
	}
	leave := func() {
		for range held {
			<-l.slots
		}
	}

	hold(1)
	t := l.road.find(ctx, turn, call, l.nested)
	if !t.tool.Parallel {
		hold(width)
	}
	if ctx.Err() == nil {
		if t.prepare(ctx); !t.safe() {
			hold(width)
		}
		if t.consult(ctx, tools.Before); !t.safe() {
			hold(width)
		}
	}
	if ctx.Err() != nil {
		leave()
		return func() tools.Result { return tools.Result{Text: "Error: " + errNotRun.Error(), Failed: true} }, false
	}
	if l.vetoed.Load() && t.err == nil && t.changes() {
		t.err = &refusal{reason: "the user declined an earlier call of this step; make this call again if it still applies", shown: "Skipped, since you declined an earlier call"}
	}
	t.show()
	return func() tools.Result {
		defer leave()
		result, err := t.pass(ctx)
		if !l.nested && t.vetoes(err) {
			l.vetoed.Store(true)
		}
		return t.complete(result, err)
	}, held == width
}

// vetoes reports whether a person declined an edit, which later changes may build on, or said what to do instead.
func (t *trip) vetoes(err error) bool {
	no, ok := errors.AsType[*refusal](err)
	return ok && no.answer != nil && !no.answer.Unattended && (len(t.action.Plan.Changes) > 0 || no.answer.Reason != "")
}

// call is a Grant's Call.
func (l *lane) call(ctx context.Context, turn tools.Turn, call protocol.ToolCall) tools.Result {
	finish, _ := l.admit(ctx, turn, call)
	return finish()
}
