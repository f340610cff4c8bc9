package app

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
)

// operations has one line for each operation that the engine performs itself.
func (c *client) operations() []protocol.Handler {
	e := c.engine
	return []protocol.Handler{
		protocol.Handle(protocol.ThreadStart, c.start),
		protocol.Handle(protocol.ThreadResume, c.resume),
		protocol.Handle(protocol.ThreadFork, c.fork),
		protocol.Handle(protocol.ThreadLeave, c.leave),
		protocol.Handle(protocol.ReviewStart, c.review),

		protocol.Handle(protocol.ThreadList, e.list),
		protocol.Handle(protocol.ThreadRead, e.read),
		protocol.Handle(protocol.ThreadTurnsList, e.turns),
		protocol.Handle(protocol.ThreadNameSet, e.setName),
		protocol.Handle(protocol.ThreadArchive, e.archive),
		protocol.Handle(protocol.ThreadUnarchive, e.unarchive),
		protocol.Handle(protocol.ThreadDelete, e.delete),

		queued(e, protocol.ThreadSetupSet, (*thread).setSetup),
		queued(e, protocol.ThreadRevert, (*thread).revert),
		queued(e, protocol.ThreadUndo, (*thread).undo),
		queued(e, protocol.ThreadDiff, (*thread).diff),
		queued(e, protocol.ThreadContext, (*thread).context),
		queued(e, protocol.ThreadCompact, (*thread).compact),
		queued(e, protocol.ThreadShell, (*thread).shell),
		queued(e, protocol.ThreadTool, (*thread).tool),
		queued(e, protocol.GoalSet, (*thread).setGoal),
		queued(e, protocol.GoalGet, (*thread).getGoal),
		queued(e, protocol.GoalClear, (*thread).clearGoal),
		queued(e, protocol.TurnStart, (*thread).startTurn),
		queued(e, protocol.TurnSteer, (*thread).steer),
		queued(e, protocol.TurnInterrupt, (*thread).interrupt),
		queued(e, protocol.ApprovalAnswer, (*thread).answer),
	}
}

// queued handles an operation by sending it through its thread's submission queue.
func queued[P, R any](e *engine, op protocol.Op[P, R], perform func(*thread, context.Context, P) (R, error)) protocol.Handler {
	return protocol.Handle(op, func(ctx context.Context, params P) (result R, err error) {
		t, err := e.thread(protocol.ThreadOf(params))
		if err != nil {
			return result, err
		}
		if !t.submit(func() { result, err = perform(t, ctx, params) }) {
			err = protocol.Errorf(protocol.CodeNotFound, "thread %s is closed", t.id)
		}
		return result, err
	})
}
