// Package app is the host of scripts: it takes their calls along the road, and offers them as tools.
package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	script "github.com/lintel/lintel/modules/script/contract"
	"github.com/lintel/lintel/modules/script/domain"
)

// maxOpen is the most requests of one script that may wait for their replies.
const maxOpen = 10_000

// work performs one request.
type work func(context.Context) (protocol.JSON, error)

// errands are a script's requests that want replies. They are held until the script has come to rest, so one
// that it never waits for never starts. Only the script's own goroutine uses them.
type errands struct {
	held    []script.Request
	running int
	replies chan script.Reply

	ctx    context.Context
	cancel context.CancelFunc
}

func newErrands(ctx context.Context) *errands {
	e := &errands{replies: make(chan script.Reply)}
	e.ctx, e.cancel = context.WithCancel(ctx)
	return e
}

func (e *errands) hold(request script.Request) error {
	if len(e.held)+e.running == maxOpen {
		return fmt.Errorf("the script passed its limit of %d calls at once; await them in batches", maxOpen)
	}
	e.held = append(e.held, request)
	return nil
}

// start starts all that are held, with the work that plan gives for each in turn.
func (e *errands) start(plan func(script.Request) work) {
	for _, request := range e.held {
		perform := plan(request)
		e.running++
		go func() {
			value, err := perform(e.ctx)
			reply := script.Reply{ID: request.ID, Value: value}
			if err != nil {
				reply.Error = err.Error()
			}
			e.replies <- reply
		}()
	}
	e.held = nil
}

func (e *errands) next(ctx context.Context) (script.Reply, error) {
	if e.running == 0 {
		return script.Reply{}, errors.New("the script waits for a promise that nothing can settle")
	}
	select {
	case reply := <-e.replies:
		e.running--
		return reply, nil
	case <-ctx.Done():
		return script.Reply{}, context.Cause(ctx)
	}
}

// end interrupts those that run, and gives their replies.
func (e *errands) end() (late []script.Reply) {
	for e.cancel(); e.running > 0; e.running-- {
		late = append(late, <-e.replies)
	}
	return late
}

func sleep(request script.Request) work {
	return func(ctx context.Context) (protocol.JSON, error) {
		var ms float64
		if err := json.Unmarshal(request.Data, &ms); err != nil {
			return nil, err
		}
		select {
		case <-time.After(domain.Milliseconds(ms, 1<<31*time.Millisecond)):
			return nil, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func refuse(err error) work {
	return func(context.Context) (protocol.JSON, error) { return nil, err }
}
