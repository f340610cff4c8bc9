package app

import (
	"context"
	"errors"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
	compact "github.com/lintel/lintel/modules/compact/contract"
	model "github.com/lintel/lintel/modules/model/contract"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// speaker makes one turn's requests to the model: it fits the history to the window, and accounts for
// every call.
type speaker struct {
	*turn
	journal   *journal
	compactor compact.Compactor
	// start is the index in the history at which the turn's messages start.
	start int
}

func newSpeaker(t *turn) *speaker {
	s := &speaker{turn: t, journal: t.thread.journal, compactor: t.gear.Compactor()}
	state := s.journal.snapshot()
	s.start = len(state.History)
	if state.Model != "" && state.Model != t.gear.Setup.Model {
		if plain := domain.Unsigned(state.History); plain != nil {
			t.check(s.journal.rewrite(t.id, storage.Rewrite{Reason: "the model changed", History: plain}, state.Thread.TokenUsage.ContextTokens))
		}
	}
	return s
}

func (s *speaker) request() model.Request {
	request := s.journal.request(s.gear.Setup)
	request.OutputSchema = s.params.OutputSchema
	return request
}

// step asks the model once, and adds its reply to the history. It returns nil if the turn is over.
func (s *speaker) step(ctx context.Context) *protocol.Message {
	if s.overBudget.Load() {
		return nil
	}
	s.check(s.withinLimits())
	for need := (compact.Need{Cause: compact.Routine}); ctx.Err() == nil; {
		if s.fit(ctx, need); ctx.Err() != nil {
			break
		}
		s.out.enter(protocol.PhaseAwaitingModel)
		stream, request, began := &stream{out: s.out}, s.request(), time.Now()
		reply, err := s.gear.Model.Stream(ctx, request, stream.observe)
		if err != nil {
			stream.abandon()
			s.account(request, began, reply.Usage, err)
			// An overflow is compacted once. One that follows its own remedy ends the turn.
			if !errors.Is(err, model.ErrOverflow) || need.Cause == compact.Overflow {
				s.check(err)
			}
			need = compact.Need{Cause: compact.Overflow, Refusal: err.Error()}
			continue
		}
		if reply.Message.Text != "" || len(reply.Message.Calls) > 0 {
			s.add(reply.Message)
		} else if !reply.Cut {
			s.out.emit(protocol.Warning{Message: "The model's reply was empty."})
		}
		stream.complete(reply.Message)
		s.account(request, began, reply.Usage, nil)
		if reply.Cut && len(reply.Message.Calls) == 0 {
			s.out.emit(protocol.Warning{Message: "The reply stops short: the model reached its output limit."})
		}
		return reply.Message
	}
	return nil
}

func (s *speaker) fit(ctx context.Context, need compact.Need) {
	state := s.journal.snapshot()
	need.Model, need.Request, need.Turn = accounted{s.gear.Model, s}, s.request(), s.start
	if tokens := state.Thread.TokenUsage.ContextTokens; state.Counted > 0 && tokens > 0 && state.Model == s.gear.Setup.Model {
		need.Tokens, need.Counted = tokens, state.Counted
	}
	if !state.Replied.IsZero() {
		need.Idle = time.Since(state.Replied)
	}

	var item protocol.Item
	announce := func(body protocol.ContextCompaction) {
		if item.ID == "" {
			item = protocol.Item{ID: newID(), Body: body}
			s.out.emit(protocol.ItemStarted{Item: item})
		}
	}
	outcome, err := s.compactor.Fit(ctx, need, announce)
	if err == nil && outcome != nil {
		announce(outcome.Item)
		err = s.journal.rewrite(s.id, storage.Rewrite{Reason: outcome.Item.Reason, History: outcome.History}, outcome.Item.TokensAfter)
		item.Body, s.start = outcome.Item, outcome.Turn
		s.out.emit(protocol.UsageUpdated{TokenUsage: s.journal.snapshot().Thread.TokenUsage})
	}
	if item.ID != "" {
		s.out.emit(protocol.ItemCompleted{Item: item})
	}
	s.check(err)
}

// account logs one call of the model so that its request can be rebuilt.
func (s *speaker) account(request model.Request, began time.Time, usage protocol.Usage, failure error) {
	history, sent := s.journal.snapshot().History, 0
	for sent < min(len(history), len(request.History)) && history[sent] == request.History[sent] {
		sent++
	}
	step := storage.Step{
		Sent: sent, Model: s.gear.Setup.Model, Effort: request.Effort, OutputSchema: request.OutputSchema, NoCalls: request.NoCalls, MaxOutput: request.MaxOutput,
		DurationMs: time.Since(began).Milliseconds(), Usage: usage,
	}
	if sent < len(request.History) {
		step.Extra = request.History[sent:]
	}
	if failure != nil {
		step.Error = failure.Error()
	}
	s.result.Usage = s.result.Usage.Add(usage)
	total, err := s.journal.step(s.id, step, s.gear.Model.Info().ContextWindow)
	s.check(err)
	s.check(s.spend(usage))
	if failure == nil {
		s.out.emit(protocol.UsageUpdated{TokenUsage: total})
	}
}

// accounted is the model as the compactor gets it: its calls are logged, and its retries shown.
type accounted struct {
	model.Model
	speaker *speaker
}

func (a accounted) Stream(ctx context.Context, request model.Request, observe func(model.Progress)) (model.Reply, error) {
	began := time.Now()
	reply, err := a.Model.Stream(ctx, request, func(progress model.Progress) {
		if progress.Retry != nil {
			a.speaker.out.emit(*progress.Retry)
		}
		if observe != nil {
			observe(progress)
		}
	})
	a.speaker.account(request, began, reply.Usage, err)
	return reply, err
}

func (a accounted) Compact(ctx context.Context, request model.Request) (model.Reply, error) {
	began := time.Now()
	reply, err := a.Model.Compact(ctx, request)
	if request.NoCalls = true; !errors.Is(err, errors.ErrUnsupported) {
		a.speaker.account(request, began, reply.Usage, err)
	}
	return reply, err
}
