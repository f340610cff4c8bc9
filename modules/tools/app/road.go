package app

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

// road is what all calls of one thread pass.
type road struct {
	Parts
	catalog *catalog
	desk    desk
}

// trip is one call on the road. Its steps are find, prepare, consult, show, pass and complete.
type trip struct {
	road   *road
	turn   tools.Turn
	call   protocol.ToolCall
	nested bool
	itemID string

	tool      entry
	arguments string // as validated
	action    tools.Action
	decision  permission.Decision
	// doubt is why a hook wants a person asked, and vouched says that one has said yes.
	doubt   string
	vouched bool
	// notes are the hooks' words to the model.
	notes []string
	// saved are the rules that the person's yes has added.
	saved []string
	// err is why the call cannot run.
	err error
}

func (r *road) find(ctx context.Context, turn tools.Turn, call protocol.ToolCall, nested bool) *trip {
	t := &trip{road: r, turn: turn, call: domain.Unwrap(call), nested: nested, itemID: rand.Text()}
	t.err = guarded(func() (err error) {
		t.tool, err = r.catalog.lookup(ctx, t.call.Name, nested)
		return err
	})
	return t
}

// prepare validates the call, works out its action and has permission judge it. It has no effects.
func (t *trip) prepare(ctx context.Context) {
	if t.err != nil {
		return
	}
	t.err = guarded(func() error {
		arguments, err := t.tool.validate(t.call)
		if err != nil {
			return err
		}
		t.arguments = string(arguments)
		turn := t.turn
		turn.Ask = t.road.desk.serve(t.turn, t.itemID, t.road.Redact)
		if t.action, err = t.tool.Prepare(ctx, turn, arguments); err != nil {
			return err
		}
		t.decision = t.decide()
		return nil
	})
}

func (t *trip) decide() permission.Decision {
	if t.turn.User {
		return permission.Decision{Sandbox: protocol.SandboxFullAccess}
	}
	return t.road.Judge.Decide(t.turn.Setup, t.action.Effect)
}

// changes reports whether the action may change the workspace.
func (t *trip) changes() bool {
	return len(t.action.Plan.Changes) > 0 || t.tool.Scope == tools.Workspace && !t.tool.ReadOnly && !t.decision.ReadOnly
}

// safe reports whether the call may run beside others.
func (t *trip) safe() bool { return t.err != nil || !t.tool.Destructive && !t.changes() }

// pass takes a prepared action through the gates and runs it. The architecture gate speaks before a
// person is asked, so that nobody approves an edit that is then refused.
func (t *trip) pass(ctx context.Context) (result tools.Result, err error) {
	if t.err != nil {
		return result, t.err
	}
	err = guarded(func() error {
		// The user may have changed the mode while this call waited for those before it.
		if now := t.road.Current(); now != t.turn.Setup {
			t.turn.Setup = now
			t.decision = t.decide()
		}
		ruling, err := t.clear(ctx)
		if err != nil {
			return err
		}
		if err := t.confirm(ctx); err != nil {
			return err
		}
		began := time.Now()
		if result, err = t.run(ctx); err == nil && ruling.Done != nil {
			ruling.Done()
		}
		result = t.review(ctx, result, err, began)
		return err
	})
	return result, err
}

// permit is permission's word. That it lets a plain read pass is not worth a record.
func (t *trip) permit() error {
	effect := t.action.Effect
	plain := effect.Command == "" && effect.Tool == "" && effect.Host == "" && len(effect.Writes) == 0
	if !t.turn.User && (t.decision.Verdict != permission.Allow || !plain) {
		t.judged("permission", t.decision.Verdict, t.decision.Reason)
	}
	if t.decision.Verdict == permission.Deny {
		return &refusal{reason: t.decision.Reason}
	}
	return nil
}

// govern is the architecture gate's word.
func (t *trip) govern(ctx context.Context) (tools.Ruling, error) {
	if !t.changes() {
		return tools.Ruling{}, nil
	}
	ruling := t.road.Gate(ctx, t.turn, t.action)
	switch {
	case len(ruling.Violations) > 0:
		refused := &refusal{reason: "the edit would break the architecture policy", violations: ruling.Violations}
		t.judged("architecture", permission.Deny, refused.reason)
		return ruling, refused
	case ruling.AlwaysAsk != "":
		t.judged("architecture", permission.Ask, ruling.AlwaysAsk)
		t.decision.Verdict, t.decision.Reason, t.decision.AlwaysAsk = permission.Ask, ruling.AlwaysAsk, true
	}
	return ruling, nil
}

// confirm is the person's word, where one is needed.
func (t *trip) confirm(ctx context.Context) (err error) {
	if t.decision.Verdict != permission.Ask || t.spared() {
		return nil
	}
	if t.tool.Destructive {
		t.decision.AlwaysAsk = true
	}
	question := domain.RedactApproval(domain.Question(t.itemID, t.action.Item), t.road.Redact)
	t.decision.Reason = t.road.Redact(t.decision.Reason)
	t.saved, err = t.road.desk.approve(ctx, t.turn, t.road.Judge, t.action.Effect, t.decision, question)
	return err
}

func (t *trip) judged(by string, verdict permission.Verdict, reason string) {
	t.turn.Emit(judged(t.itemID, by, verdict, t.road.Redact(reason)))
}

func judged(itemID, by string, verdict permission.Verdict, reason string) protocol.Judged {
	word := [...]string{permission.Allow: "allow", permission.Ask: "ask", permission.Deny: "deny"}[verdict]
	return protocol.Judged{ItemID: itemID, By: by, Verdict: word, Reason: reason}
}

// refusal is a gate's no.
type refusal struct {
	reason     string
	violations []protocol.Violation
	// shown is for the person, where reason speaks to the model.
	shown string
	// answer is set if a question was asked.
	answer *protocol.Answer
}

func (r *refusal) Error() string { return r.reason }
