package app

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
)

type handler func(ctx context.Context, c *client, params, result any) error

// handlers holds one line for each operation of the protocol.
var handlers = map[string]handler{}

func init() {
	handle(protocol.ThreadStart, startThread)
	submit(protocol.TurnStart, func(p protocol.TurnStartParams) string { return p.ThreadID }, (*thread).startTurn)
	submit(protocol.TurnInterrupt, func(p protocol.TurnInterruptParams) string { return p.ThreadID }, (*thread).interrupt)
	submit(protocol.ApprovalAnswer, func(p protocol.ApprovalAnswerParams) string { return p.ThreadID }, (*thread).answer)
}

func handle[P, R any](op protocol.Op[P, R], perform func(context.Context, *client, P) (R, error)) {
	handlers[op.Method] = func(ctx context.Context, c *client, params, result any) (err error) {
		in, okIn := params.(P)
		out, okOut := result.(*R)
		if !okIn || !okOut {
			return protocol.Errorf(protocol.CodeInvalid, "%s takes %T and gives %T", op.Method, in, out)
		}
		*out, err = perform(ctx, c, in)
		return err
	}
}

// submit handles an operation by sending it through its thread's submission queue.
func submit[P, R any](op protocol.Op[P, R], threadID func(P) string, perform func(*thread, P) (R, error)) {
	handle(op, func(_ context.Context, c *client, params P) (result R, err error) {
		t, err := c.engine.thread(threadID(params))
		if err != nil {
			return result, err
		}
		if !t.submit(func() { result, err = perform(t, params) }) {
			err = protocol.Errorf(protocol.CodeNotFound, "thread %s is closed", threadID(params))
		}
		return result, err
	})
}

func startThread(ctx context.Context, c *client, params protocol.ThreadStartParams) (protocol.ThreadResult, error) {
	t, err := c.engine.start(ctx, params)
	if err != nil {
		return protocol.ThreadResult{}, err
	}
	c.join(t, params.Unattended)
	return protocol.ThreadResult{Thread: t.header.Thread}, nil
}
