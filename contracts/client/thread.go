package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// Approver answers a turn's questions.
type Approver func(context.Context, protocol.Approval) protocol.Answer

// Thread runs the turns of one thread, one at a time. Threads of one Client can run at once.
type Thread struct {
	// Thread is as it was opened.
	protocol.Thread

	client  *Client
	approve Approver
	turnID  atomic.Value
}

// Result is a turn that has ended, with its items.
type Result struct {
	protocol.Turn
	// Text is the model's last message.
	Text string
}

// Start opens a new thread. If approve is nil, every question is answered with no.
func (c *Client) Start(ctx context.Context, params protocol.ThreadStartParams, approve Approver) (*Thread, error) {
	return c.thread(ctx, protocol.ThreadStart.Method, params, approve)
}

// Resume opens an earlier thread, as Start does a new one.
func (c *Client) Resume(ctx context.Context, params protocol.ThreadResumeParams, approve Approver) (*Thread, error) {
	return c.thread(ctx, protocol.ThreadResume.Method, params, approve)
}

func (c *Client) thread(ctx context.Context, method string, params any, approve Approver) (*Thread, error) {
	var opened protocol.ThreadResult
	if err := c.submit(ctx, method, params, &opened, true); err != nil {
		return nil, err
	}
	if approve == nil {
		approve = func(context.Context, protocol.Approval) protocol.Answer { return protocol.Nobody }
	}
	return &Thread{Thread: opened.Thread, client: c, approve: approve}, nil
}

// Text is the input that is only words.
func Text(text string) []protocol.Input {
	return []protocol.Input{{Type: protocol.InputText, Text: text}}
}

// Stream starts a turn and gives its events, up to a TurnCompleted or an error. To stop early, or to end
// ctx, interrupts the turn. A protocol.Snapshot stands for events that a dropped connection has lost.
func (t *Thread) Stream(ctx context.Context, params protocol.TurnStartParams) iter.Seq2[protocol.Event, error] {
	return func(yield func(protocol.Event, error) bool) {
		if err := t.stream(ctx, params, func(event protocol.Event) bool { return yield(event, nil) }); err != nil {
			yield(protocol.Event{}, err)
		}
	}
}

func (t *Thread) stream(ctx context.Context, params protocol.TurnStartParams, yield func(protocol.Event) bool) error {
	events, unsubscribe, err := t.client.subscribe(t.ID)
	if err != nil {
		return err
	}
	defer unsubscribe()
	params.ThreadID = t.ID
	started, err := protocol.Call(ctx, t.client, protocol.TurnStart, params)
	if err != nil {
		return err
	}
	id, over := started.Turn.ID, false
	t.turnID.Store(id)
	defer func() {
		if !over {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
			defer cancel()
			_ = t.Interrupt(ctx) // it may have ended by itself
		}
	}()

	answered := map[string]bool{}
	for !over {
		event, err := events.take(ctx)
		if err != nil {
			return err
		}
		if event.TurnID != id && event.TurnID != "" {
			continue
		}
		_, over = event.Body.(protocol.TurnCompleted)
		if !yield(event) {
			return nil
		}
		switch body := event.Body.(type) {
		case protocol.Snapshot:
			if turn := find(body.Thread.Turns, id); turn != nil && turn.Status != protocol.TurnInProgress {
				over = true
				yield(protocol.Event{ThreadID: t.ID, TurnID: id, Body: protocol.TurnCompleted{Turn: *turn}})
			}
		case protocol.ApprovalRequested:
			if !answered[body.ID] {
				answered[body.ID] = true
				if err := t.answer(ctx, protocol.Approval(body)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func find(turns []protocol.Turn, id string) *protocol.Turn {
	if i := slices.IndexFunc(turns, func(turn protocol.Turn) bool { return turn.ID == id }); i >= 0 {
		return &turns[i]
	}
	return nil
}

func (t *Thread) answer(ctx context.Context, question protocol.Approval) error {
	_, err := protocol.Call(ctx, t.client, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: t.ID, ApprovalID: question.ID, Answer: t.approve(ctx, question)})
	if errors.Is(err, protocol.CodeNotFound) || errors.Is(err, protocol.CodeConflict) {
		return nil // it was withdrawn, or another client has taken over
	}
	return err
}

func (c *Client) subscribe(threadID string) (events *queue, stop func(), err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.threads[threadID]
	if t == nil || t.events != nil {
		return nil, nil, protocol.Errorf(protocol.CodeConflict, "thread %s is closed, or its events are being read", threadID)
	}
	t.events = newQueue()
	return t.events, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		t.events = nil
	}, nil
}

// Run runs a turn to its end. A turn that fails is an error. With an OutputSchema, the last message is
// decoded into output, unless that is nil.
func (t *Thread) Run(ctx context.Context, params protocol.TurnStartParams, output any) (result Result, _ error) {
	var items []protocol.Item
	for event, err := range t.Stream(ctx, params) {
		if err != nil {
			return result, err
		}
		switch body := event.Body.(type) {
		case protocol.Snapshot:
			if turn := find(body.Thread.Turns, t.running()); turn != nil {
				items = turn.Items
			}
		case protocol.ItemCompleted:
			items = append(slices.DeleteFunc(items, func(item protocol.Item) bool { return item.ID == body.Item.ID }), body.Item)
		case protocol.TurnCompleted:
			result.Turn = body.Turn
		}
	}
	result.Items = items
	for _, item := range items {
		if message, ok := item.Body.(protocol.AgentMessage); ok && !message.Abandoned {
			result.Text = message.Text
		}
	}
	if result.Error != nil {
		return result, result.Error
	}
	if output != nil {
		if err := json.Unmarshal([]byte(result.Text), output); err != nil {
			return result, fmt.Errorf("decode the last message of a turn that is %s: %w", result.Status, err)
		}
	}
	return result, nil
}

func (t *Thread) running() string {
	id, _ := t.turnID.Load().(string)
	return id
}

// Steer adds input to the turn that Run or Stream has started.
func (t *Thread) Steer(ctx context.Context, input []protocol.Input) error {
	_, err := protocol.Call(ctx, t.client, protocol.TurnSteer, protocol.TurnSteerParams{ThreadID: t.ID, Input: input, ExpectedTurnID: t.running()})
	return err
}

// Interrupt ends the turn that Run or Stream has started.
func (t *Thread) Interrupt(ctx context.Context) error {
	_, err := protocol.Call(ctx, t.client, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: t.ID, TurnID: t.running()})
	return err
}
