package app

import (
	"context"
	"sync"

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
	t.show()
	return func() tools.Result {
		defer leave()
		return t.complete(t.pass(ctx))
	}, held == width
}

// call is a Grant's Call.
func (l *lane) call(ctx context.Context, turn tools.Turn, call protocol.ToolCall) tools.Result {
	finish, _ := l.admit(ctx, turn, call)
	return finish()
}
