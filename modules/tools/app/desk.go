package app

import (
	"context"
	"fmt"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

// desk puts questions to the user one at a time.
type desk chan struct{}

func newDesk() desk { return make(desk, 1) }

func (d desk) take(ctx context.Context) bool {
	select {
	case d <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// serve gives the Ask of a tool that has questions of its own.
func (d desk) serve(turn tools.Turn, itemID string, redact func(string) string) func(context.Context, protocol.Approval) protocol.Answer {
	return func(ctx context.Context, question protocol.Approval) protocol.Answer {
		if !d.take(ctx) {
			return protocol.Answer{Decision: protocol.Decline, Reason: "the turn was interrupted", Unattended: true}
		}
		defer func() { <-d }()
		question.ItemID = itemID
		return turn.Ask(ctx, domain.RedactApproval(question, redact))
	}
}

// approve gets a person's yes to an effect, and has the judge remember one that lasts. It gives the rules
// that it saved. Its error is a *refusal.
func (d desk) approve(ctx context.Context, turn tools.Turn, judge permission.Judge, effect permission.Action, decision permission.Decision, question protocol.Approval) (saved []string, _ error) {
	if !d.take(ctx) {
		return nil, &refusal{reason: "it was interrupted while it waited for approval"}
	}
	defer func() { <-d }()
	question.Reason = decision.Reason
	if !decision.AlwaysAsk {
		// The answer to the question before this one may cover it too.
		if now := judge.Decide(turn.Setup, effect); now.Verdict == permission.Allow {
			turn.Emit(judged(question.ItemID, "permission", now.Verdict, now.Reason))
			return nil, nil
		}
		question.ForSession, question.Rules = decision.ForSession, decision.Rules
	}

	answer := turn.Ask(ctx, question)
	if !answer.Decision.Yes() {
		turn.Emit(judged(question.ItemID, "user", permission.Deny, answer.Reason))
		return nil, &refusal{reason: fmt.Sprintf("this needs the user's approval (%s), and %s", decision.Reason, domain.Refusal(answer)), answer: &answer}
	}
	turn.Emit(judged(question.ItemID, "user", permission.Allow, string(answer.Decision)))
	if answer.Decision == protocol.AcceptForSession && question.ForSession || answer.Decision == protocol.AcceptAlways && len(question.Rules) > 0 {
		if err := judge.Remember(turn.Setup, effect, answer.Decision); err != nil {
			turn.Emit(protocol.Warning{Message: "The approval holds this once only: " + err.Error()})
		} else if answer.Decision == protocol.AcceptAlways {
			saved = question.Rules
		}
	}
	return saved, nil
}
