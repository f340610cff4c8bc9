package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

// moment adds the call to a stage. It gives nil where hooks have no say.
func (t *trip) moment(at tools.Moment) *tools.Moment {
	if t.road.Hook == nil || t.turn.User {
		return nil
	}
	at.ItemID, at.Call, at.Action, at.Changes = t.itemID, t.call, t.action, t.changes()
	at.Call.Arguments, at.Gate = t.arguments, t.road.Gate
	return &at
}

func (t *trip) hear(ctx context.Context, at tools.Moment) (word tools.Word) {
	moment := t.moment(at)
	if moment == nil || ctx.Err() != nil {
		return word
	}
	turn := t.turn
	turn.Ask = t.road.desk.serve(t.turn, t.itemID, t.road.Redact)
	if err := guarded(func() error { word = t.road.Hook(ctx, turn, *moment); return nil }); err != nil {
		word = tools.Word{Decided: true, Verdict: permission.Deny, Reason: err.Error()}
	}
	t.notes = append(t.notes, word.Notes...)
	return word
}

// consult hears the hooks on a call that is yet to run, and reports whether they changed it. Such a call
// is prepared afresh.
func (t *trip) consult(ctx context.Context, stage tools.Stage) (changed bool) {
	if t.err != nil {
		return false
	}
	word := t.hear(ctx, tools.Moment{Stage: stage})
	if word.Decided && word.Verdict == permission.Deny {
		t.err = &refusal{reason: word.Reason}
		return false
	}
	if changed = word.Call != nil; changed {
		t.call = *word.Call
		t.tool, t.err = t.road.catalog.lookup(ctx, t.call.Name, t.nested)
		if t.prepare(ctx); t.action.Item == nil {
			t.action.Item = domain.PlainItem(t.call)
		}
		if t.err != nil {
			t.err = fmt.Errorf("a hook changed the call, and now: %w", t.err)
			return changed
		}
		t.notes = append(t.notes, "A hook changed the arguments of this call.")
	}
	switch {
	case !word.Decided:
	case word.Verdict == permission.Ask:
		t.doubt = word.Reason
	default:
		// A script that lets a command pass beforehand has not been asked about leaving the sandbox.
		t.vouched = stage == tools.Asking || t.action.Effect.Beyond == ""
	}
	return changed
}

// spared reports whether a hook's yes stands in for the person's.
func (t *trip) spared() bool {
	return t.vouched && t.decision.ForSession && !t.decision.AlwaysAsk && !t.tool.Destructive && t.turn.Mode != protocol.ModePlan
}

// clear takes an action through permission and the architecture gate, and lets the hooks answer a
// question before a person gets it.
func (t *trip) clear(ctx context.Context) (tools.Ruling, error) {
	ruling, err := t.weigh(ctx)
	if err != nil || t.decision.Verdict != permission.Ask || t.spared() {
		return ruling, err
	}
	shared := t.safe()
	if changed := t.consult(ctx, tools.Asking); t.err != nil || !changed {
		return ruling, t.err
	}
	if shared && !t.safe() {
		return ruling, errors.New("a hook turned a call that runs beside others into one that may change files")
	}
	return t.weigh(ctx)
}

func (t *trip) weigh(ctx context.Context) (tools.Ruling, error) {
	if err := t.permit(); err != nil {
		return tools.Ruling{}, err
	}
	if t.doubt != "" {
		if t.turn.ApprovalPolicy == protocol.AskNever {
			return tools.Ruling{}, &refusal{reason: t.doubt + ", and the approval policy is never to ask"}
		}
		if t.decision.Verdict == permission.Ask {
			t.decision.Reason += "; " + t.doubt
		} else {
			t.decision.Reason = t.doubt
		}
		t.decision.Verdict, t.decision.AlwaysAsk = permission.Ask, true
	}
	return t.govern(ctx)
}

// review hears the hooks on an action that has run.
func (t *trip) review(ctx context.Context, result tools.Result, err error, began time.Time) tools.Result {
	moment := tools.Moment{Stage: tools.After, Result: result, Took: time.Since(began)}
	if err != nil {
		moment.Result = tools.Result{Text: err.Error(), Failed: true}
	}
	if word := t.hear(ctx, moment); word.Output != nil {
		result.Text, result.Value = *word.Output, withOutput(t.call.Name, result.Value, *word.Output)
	}
	return result
}

// withOutput keeps a command's exit code and session for a script. Of any other value nothing is kept, since
// it may hold what the hook has taken out.
func withOutput(tool string, value json.RawMessage, output string) json.RawMessage {
	var fields map[string]any
	if tool != "exec_command" && tool != "write_stdin" || json.Unmarshal(value, &fields) != nil {
		return nil
	}
	fields["output"] = output
	value, _ = json.Marshal(fields) // they came from JSON
	return value
}
