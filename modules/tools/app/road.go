package app

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

// call shows one call as an item, from its start to its one result.
func (b *box) call(ctx context.Context, turn tools.Turn, call protocol.ToolCall) tools.Result {
	action, err := b.prepare(ctx, turn, call)
	if action.Item == nil {
		action.Item = domain.PlainItem(call)
	}
	id := rand.Text()
	show := func(body protocol.ItemBody, outcome protocol.Outcome) protocol.Item {
		return protocol.Item{ID: id, Body: domain.WithOutcome(body, outcome)}
	}
	turn.Emit(protocol.ItemStarted{Item: show(action.Item, protocol.Outcome{Status: protocol.InProgress})})

	var result tools.Result
	var outcome protocol.Outcome
	if err != nil {
		result, outcome = failed(err)
	} else {
		result, outcome = b.pass(ctx, turn, id, action)
	}
	if result.Item == nil {
		result.Item = action.Item
	}
	turn.Emit(protocol.ItemCompleted{Item: show(result.Item, outcome)})
	return result
}

// pass takes a prepared action through the gates and runs it. The architecture gate speaks before a
// person is asked, so that nobody approves an edit that is then refused.
func (b *box) pass(ctx context.Context, turn tools.Turn, id string, action tools.Action) (tools.Result, protocol.Outcome) {
	decision := b.judge.Decide(turn.Setup, action.Effect)
	if decision.Verdict == permission.Deny {
		return declined(decision.Reason, nil)
	}
	ruling := b.gate(ctx, turn, action)
	if len(ruling.Violations) > 0 {
		return declined("the edit would break the architecture policy", ruling.Violations)
	}
	if ruling.AlwaysAsk != "" {
		decision.Verdict, decision.Reason = permission.Ask, ruling.AlwaysAsk
	}
	if decision.Verdict == permission.Ask {
		answer := turn.Ask(ctx, domain.Question(id, decision.Reason, action.Item))
		if answer.Decision != protocol.Accept {
			return declined(fmt.Sprintf("this needs the user's approval (%s), and %s", decision.Reason, domain.Refusal(answer)), nil)
		}
	}

	turn.Emit(protocol.PhaseChanged{Phase: protocol.PhaseExecutingTools})
	if err := context.Cause(ctx); err != nil {
		return failed(err)
	}
	result, err := action.Run(ctx, tools.Grant{ItemID: id, Sandbox: decision.Sandbox})
	if err != nil {
		return failed(err)
	}
	if ruling.Done != nil {
		ruling.Done()
	}
	if result.Failed {
		return result, protocol.Outcome{Status: protocol.Failed}
	}
	return result, protocol.Outcome{Status: protocol.Completed}
}

func failed(err error) (tools.Result, protocol.Outcome) {
	return tools.Result{Text: "Error: " + err.Error(), Failed: true}, protocol.Outcome{Status: protocol.Failed, Reason: err.Error()}
}

func declined(reason string, violations []protocol.Violation) (tools.Result, protocol.Outcome) {
	var text strings.Builder
	fmt.Fprintf(&text, "Refused, and nothing was changed: %s.", reason)
	for _, v := range violations {
		fmt.Fprintf(&text, "\n%s", v)
	}
	return tools.Result{Text: text.String(), Failed: true}, protocol.Outcome{Status: protocol.Declined, Reason: reason, Violations: violations}
}
