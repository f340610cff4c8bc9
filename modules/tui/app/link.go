package app

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
)

// link does all that can wait, away from the event loop, and hands the results back to it.
type link struct {
	ctx     context.Context
	client  protocol.Client
	results chan func()
	// report hears the errors that a caller leaves to it.
	report func(error)
	// turn is closed when the newest ordered call has returned.
	turn chan struct{}
}

// later runs work, and then the function that it gives on the event loop.
func (l *link) later(work func() func()) {
	go func() {
		if then := work(); then != nil {
			select {
			case l.results <- then:
			case <-l.ctx.Done():
			}
		}
	}()
}

// try performs an operation, and gives then its result or its error.
func try[P, R any](l *link, op protocol.Op[P, R], params P, then func(R, error)) {
	l.later(func() func() {
		result, err := protocol.Call(l.ctx, l.client, op, params)
		return func() { then(result, err) }
	})
}

// ask is try for a caller that has nothing to do about an error. then may be nil.
func ask[P, R any](l *link, op protocol.Op[P, R], params P, then func(R)) {
	try(l, op, params, func(result R, err error) {
		if err != nil {
			l.report(err)
		} else if then != nil {
			then(result)
		}
	})
}

// inOrder is later for work that must reach the engine in the order in which the user gave it.
func (l *link) inOrder(work func() func()) {
	before, done := l.turn, make(chan struct{})
	l.turn = done
	l.later(func() func() {
		defer close(done)
		if before != nil {
			<-before
		}
		return work()
	})
}

// events passes on the client's events, until an error that it gives last.
func (l *link) events(to chan<- protocol.Event) error {
	for {
		event, err := l.client.Next(l.ctx)
		if err != nil {
			return err
		}
		select {
		case to <- event:
		case <-l.ctx.Done():
			return l.ctx.Err()
		}
	}
}
