package app

import (
	"context"
	"errors"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	"github.com/lintel/lintel/modules/agent/domain"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// thread performs one conversation's submissions, one at a time and in order. None of them waits for
// the model or a tool: that is the work of the turn's own goroutine.
type thread struct {
	header   storage.Header
	kit      agent.Kit
	audience *audience
	journal  *journal

	submissions chan func()
	closed      chan struct{}
	running     *turn // touched only by submissions
}

func newThread(header storage.Header, kit agent.Kit, log storage.Log) *thread {
	t := &thread{
		header: header, kit: kit, audience: newAudience(), journal: &journal{log: log},
		submissions: make(chan func()), closed: make(chan struct{}),
	}
	go func() {
		for {
			select {
			case perform := <-t.submissions:
				perform()
			case <-t.closed:
				return
			}
		}
	}()
	return t
}

// submit waits until perform has run. It reports false if the thread is closed.
func (t *thread) submit(perform func()) bool {
	done := make(chan struct{})
	select {
	case t.submissions <- func() { perform(); close(done) }:
		<-done
		return true
	case <-t.closed:
		return false
	}
}

func (t *thread) startTurn(params protocol.TurnStartParams) (protocol.TurnResult, error) {
	if t.running != nil {
		return protocol.TurnResult{}, protocol.Errorf(protocol.CodeConflict, "turn %s is still running", t.running.id)
	}
	message, err := domain.UserMessage(params.Input)
	if err != nil {
		return protocol.TurnResult{}, err
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	running := newTurn(t, cancel)
	t.running = running
	go func() {
		defer close(running.done)
		result := running.run(ctx, params.Input, message)
		// A client that hears of the end may start the next turn at once.
		t.submit(func() {
			t.running = nil
			running.events.emit(protocol.TurnCompleted{Turn: result})
		})
	}()
	return protocol.TurnResult{Turn: protocol.Turn{ID: running.id, Status: protocol.TurnInProgress}}, nil
}

func (t *thread) interrupt(params protocol.TurnInterruptParams) (protocol.Empty, error) {
	if t.running == nil || t.running.id != params.TurnID {
		return protocol.Empty{}, protocol.Errorf(protocol.CodeConflict, "turn %q is not running", params.TurnID)
	}
	t.running.cancel(errInterrupted)
	return protocol.Empty{}, nil
}

func (t *thread) answer(params protocol.ApprovalAnswerParams) (protocol.Empty, error) {
	if !slices.Contains([]protocol.Decision{protocol.Accept, protocol.Decline, protocol.Cancel}, params.Decision) {
		return protocol.Empty{}, protocol.Errorf(protocol.CodeInvalid, "unknown decision %q", params.Decision)
	}
	if !t.audience.answer(params.ApprovalID, params.Answer) {
		return protocol.Empty{}, protocol.Errorf(protocol.CodeNotFound, "no approval %q is waiting", params.ApprovalID)
	}
	return protocol.Empty{}, nil
}

func (t *thread) close() error {
	var running *turn
	t.submit(func() { running = t.running })
	if running != nil {
		running.cancel(errInterrupted)
		<-running.done
	}
	close(t.closed)
	return errors.Join(t.kit.Close(), t.journal.log.Close())
}
