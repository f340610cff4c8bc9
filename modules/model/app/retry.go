// Package app is the one retry layer, which every wire runs under.
package app

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const (
	maxAttempts = 8
	firstWait   = 250 * time.Millisecond // doubles with each attempt
	maxWait     = 5 * time.Minute
)

// Attempt sends a request once. It calls alive for each event, whatever that holds. An error that
// is no *domain.Fault is not retried.
type Attempt func(ctx context.Context, req model.Request, observe func(model.Progress), alive func()) (model.Reply, error)

// Retrier repeats an Attempt after passing faults.
type Retrier struct {
	Model   protocol.Model
	Attempt Attempt
	Idle    time.Duration
	// KeySource names the setting that the key comes from.
	KeySource string
	// Secrets never appear in an error.
	Secrets []string
}

// Info implements model.Model.
func (r *Retrier) Info() protocol.Model { return r.Model }

// Stream implements model.Model.
func (r *Retrier) Stream(ctx context.Context, req model.Request, observe func(model.Progress)) (model.Reply, error) {
	for attempt := 1; ; attempt++ {
		reply, err := r.watch(ctx, req, observe)
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			return model.Reply{}, ctx.Err()
		}
		fault, ok := errors.AsType[*domain.Fault](err)
		if !ok {
			fault = &domain.Fault{Detail: err.Error()}
		}
		switch {
		case fault.Kind == domain.BadKey:
			return model.Reply{}, r.explain(fault, "the key is missing or was refused; check "+r.KeySource+": ")
		case fault.Kind == domain.Spent:
			return model.Reply{}, r.explain(fault, "the account's quota or credit is spent: ")
		case fault.Kind == domain.Overflow:
			return model.Reply{}, overflow{r.explain(fault, model.ErrOverflow.Error()+": ")}
		case fault.Kind != domain.Passing:
			return model.Reply{}, r.explain(fault, "")
		case fault.Wait > maxWait:
			return model.Reply{}, r.explain(fault, fmt.Sprintf("try again in %s: ", fault.Wait.Round(time.Second)))
		case attempt == maxAttempts:
			return model.Reply{}, r.explain(fault, fmt.Sprintf("gave up after %d attempts: ", attempt))
		}

		wait := fault.Wait
		if wait <= 0 {
			wait = firstWait << (attempt - 1)
			wait += rand.N(wait / 4) // so that threads that failed together do not return together
		}
		observe(model.Progress{Retry: &protocol.Retrying{Error: *r.explain(fault, ""), Attempt: attempt, WaitMs: wait.Milliseconds()}})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return model.Reply{}, ctx.Err()
		}
	}
}

// watch makes one attempt, and ends it when the server falls silent.
func (r *Retrier) watch(ctx context.Context, req model.Request, observe func(model.Progress)) (model.Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(r.Idle, cancel)
	defer timer.Stop()
	alive := func() { timer.Reset(r.Idle) }

	reply, err := r.Attempt(ctx, req, func(progress model.Progress) {
		timer.Stop() // a slow reader is not a silent server
		observe(progress)
		alive()
	}, alive)
	if err != nil && ctx.Err() != nil {
		err = domain.Faultf(domain.Passing, "the server sent nothing for %s (stream_idle_timeout_ms)", r.Idle)
	}
	return reply, err
}

func (r *Retrier) explain(fault *domain.Fault, meaning string) *protocol.Error {
	return &protocol.Error{
		Code:    protocol.CodeFailed,
		Message: "model " + r.Model.Name + ": " + meaning + domain.Printable(fault.Detail, r.Secrets),
	}
}

type overflow struct{ cause *protocol.Error }

func (o overflow) Error() string   { return o.cause.Message }
func (o overflow) Unwrap() []error { return []error{o.cause, model.ErrOverflow} }
