package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

const (
	// grace is what an interrupt leaves a running tool to finish.
	grace = 100 * time.Millisecond
	// patience is the wait for a tool whose context has ended.
	patience = 2 * time.Second
	// nestedLimit is the most bytes that a script gets from a tool that reads.
	nestedLimit = 4 << 20
)

var errNotRun = errors.New("not run: the turn was interrupted first")

// run runs an action that has passed the gates.
func (t *trip) run(ctx context.Context) (tools.Result, error) {
	if ctx.Err() == nil {
		t.turn.Emit(protocol.PhaseChanged{Phase: protocol.PhaseExecutingTools})
		if t.changes() && t.turn.Changing != nil {
			defer t.turn.Changing(ctx, t.action.Plan)()
		}
	}
	if ctx.Err() != nil {
		return tools.Result{}, errNotRun
	}

	life, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer end(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { end(context.Cause(ctx)) }) })()
	if limit := t.tool.Timeout; limit > 0 {
		defer time.AfterFunc(limit, func() { end(fmt.Errorf("it reached its time limit of %v", limit)) }).Stop()
	}

	inner := newLane(t.road)
	inner.nested = true
	grant := tools.Grant{
		ItemID: t.itemID, Sandbox: t.decision.Sandbox, Escalable: t.escalable(), Moment: t.moment(tools.Moment{Stage: tools.After}),
		Limit: t.limit(), Nested: t.nested, Call: inner.call, Callable: t.road.catalog.callable,
	}
	var result tools.Result
	done := make(chan error, 1)
	go func() {
		done <- guarded(func() (err error) {
			result, err = t.action.Run(life, grant)
			return err
		})
	}()
	select {
	case err := <-done:
		return result, err
	case <-life.Done():
	}
	select {
	case err := <-done:
		if err != nil {
			err = fmt.Errorf("stopped part-way: %w", context.Cause(life))
		}
		return result, err
	case <-time.After(patience):
		return tools.Result{}, fmt.Errorf("it did not stop when told to, and may have had its effect: %w", context.Cause(life))
	}
}

// escalable asks permission about a harmless command in this one's place.
func (t *trip) escalable() bool {
	if t.action.Effect.Command == "" || t.decision.Sandbox == protocol.SandboxFullAccess {
		return false
	}
	verdict := t.road.Judge.Decide(t.turn.Setup, permission.Action{Command: "true", Dir: t.action.Effect.Dir, Beyond: "it asks to"}).Verdict
	return verdict != permission.Deny && !t.turn.Unattended
}

// limit is the most bytes of the result's text. What a script reads enters no context.
func (t *trip) limit() int {
	if _, mcp := t.action.Item.(protocol.McpToolCall); t.nested && (t.tool.ReadOnly || mcp) {
		return nestedLimit
	}
	return t.shownLimit()
}

// shownLimit is the most bytes that a model or a client gets.
func (t *trip) shownLimit() int {
	if t.tool.MaxOutput > 0 {
		return min(t.tool.MaxOutput, t.road.Limit)
	}
	return t.road.Limit
}

// guarded turns a panic into an error, so that one faulty tool does not end the thread.
func guarded(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the tool crashed: %v", cause)
		}
	}()
	return step()
}
