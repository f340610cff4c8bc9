package domain

import (
	"cmp"
	"slices"
	"strings"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
)

// Permission is an approval as an editor asks it, and the updates that go before and after. One that
// belongs to no call that the editor shows, such as a subagent's, is a call of its own.
type Permission struct {
	Before  []wire.SessionUpdate
	Request wire.RequestPermissionRequest
	own     bool
}

// Permission words an approval. Each option's id is a protocol.Decision.
func (t *Transcript) Permission(session wire.SessionId, approval protocol.Approval) Permission {
	reason := approval.Reason
	if approval.Agent != "" {
		reason = approval.Agent + " asks: " + reason
	}
	content, _ := edits(approval.Changes)
	content = slices.Insert(content, 0, verbatim(reason))
	if approval.Command != "" {
		content = append(content, verbatim("in "+approval.Cwd+"\n"+approval.Command))
	}
	if approval.Host != "" {
		content = append(content, verbatim(approval.Host))
	}
	if approval.Text != "" {
		content = append(content, wire.ToolContent(wire.TextBlock(approval.Text)))
	}

	_, shown := t.open[approval.ItemID]
	// A connection is a question of its own, although a command that is already running asks for it.
	p := Permission{own: !shown || approval.Host != ""}
	asked := wire.ToolCallUpdate{ToolCallId: wire.ToolCallId(approval.ItemID), Status: wire.PatchSet(wire.ToolCallStatusPending), Content: wire.PatchSet(content)}
	if p.own {
		title := cmp.Or(approval.Command, approval.Host, reason)
		asked.ToolCallId, asked.Title = wire.ToolCallId(approval.ID), wire.PatchSet(title)
		p.Before = one(wire.StartToolCall(asked.ToolCallId, title, wire.WithStartStatus(wire.ToolCallStatusPending)))
	}
	p.Request = wire.RequestPermissionRequest{SessionId: session, ToolCall: asked, Options: options(approval)}
	return p
}

func options(approval protocol.Approval) (all []wire.PermissionOption) {
	offer := func(decision protocol.Decision, kind wire.PermissionOptionKind, name string) {
		all = append(all, wire.PermissionOption{OptionId: wire.PermissionOptionId(decision), Kind: kind, Name: name})
	}
	offer(protocol.Accept, wire.PermissionOptionKindAllowOnce, "Allow")
	if approval.ForSession {
		offer(protocol.AcceptForSession, wire.PermissionOptionKindAllowAlways, "Allow for this thread")
	}
	if len(approval.Rules) > 0 {
		offer(protocol.AcceptAlways, wire.PermissionOptionKindAllowAlways, "Always allow "+strings.Join(approval.Rules, ", "))
	}
	offer(protocol.Decline, wire.PermissionOptionKindRejectOnce, "Refuse")
	return all
}

// Answer reads the editor's reply. Anything but an option that was offered is a no.
func (p Permission) Answer(outcome wire.RequestPermissionOutcome) protocol.Answer {
	if outcome.Cancelled != nil {
		return protocol.Answer{Decision: protocol.Cancel}
	}
	for _, option := range p.Request.Options {
		if outcome.Selected != nil && outcome.Selected.OptionId == option.OptionId {
			return protocol.Answer{Decision: protocol.Decision(option.OptionId)}
		}
	}
	return protocol.Answer{Decision: protocol.Decline, Reason: "the editor chose nothing that was offered", Unattended: true}
}

// After ends the wait that the editor shows.
func (p Permission) After(decision protocol.Decision) []wire.SessionUpdate {
	var status wire.ToolCallStatus
	switch {
	case p.own && decision.Yes():
		status = wire.ToolCallStatusCompleted
	case p.own:
		status = wire.ToolCallStatusFailed
	case decision.Yes():
		status = wire.ToolCallStatusInProgress
	default:
		return nil // the item's end follows
	}
	return one(wire.UpdateToolCall(p.Request.ToolCall.ToolCallId, wire.WithUpdateStatus(status)))
}

// Form puts the model's own questions to the user. Options are only suggestions, so each field takes any text.
func Form(session wire.SessionId, approval protocol.Approval) wire.CreateElicitationRequest {
	fields := map[string]wire.ElicitationPropertySchema{}
	for _, question := range approval.Questions {
		var suggestions []string
		for _, option := range question.Options {
			suggestions = append(suggestions, strings.TrimSuffix(option.Label+": "+option.Description, ": "))
		}
		fields[question.ID] = wire.ElicitationPropertySchema{String: &wire.ElicitationPropertySchemaString{
			Type: "string", Title: new(question.Question), Description: new(strings.Join(suggestions, "\n")),
		}}
	}
	return wire.CreateElicitationRequest{Form: &wire.CreateElicitationForm{
		Mode: "form", Message: cmp.Or(approval.Reason, "The agent has a question."), Session: &wire.ElicitationSessionScope{SessionId: session},
		RequestedSchema: wire.ElicitationSchema{Type: "object", Properties: fields},
	}}
}

// FormAnswer reads the reply to a Form.
func FormAnswer(reply wire.CreateElicitationResponse) protocol.Answer {
	if reply.Accept == nil {
		return protocol.Answer{Decision: protocol.Decline}
	}
	answer := protocol.Answer{Decision: protocol.Accept, Answers: map[string]string{}}
	for id, value := range reply.Accept.Content {
		if value.String != nil {
			answer.Answers[id] = string(*value.String)
		}
	}
	return answer
}
