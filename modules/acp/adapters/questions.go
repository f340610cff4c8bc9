package adapters

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/acp/domain"
)

// questions are the approvals that wait for the editor. Only a session's pump uses them.
type questions struct {
	*session
	forms bool
	// open holds what takes each question off the editor's screen.
	open map[string]func(protocol.Decision)
}

// ask returns at once, so that the thread's other events go on.
func (q questions) ask(transcript *domain.Transcript, approval protocol.Approval) {
	ctx, withdraw := context.WithCancel(q.ctx)
	if len(approval.Questions) > 0 {
		q.open[approval.ID] = func(protocol.Decision) { withdraw() }
		go func() { q.answer(approval.ID, q.fillIn(ctx, approval)) }()
		return
	}
	permission := transcript.Permission(q.id, approval)
	q.open[approval.ID] = func(decision protocol.Decision) {
		withdraw()
		q.tell(permission.After(decision))
	}
	q.tell(permission.Before)
	go func() { q.answer(approval.ID, q.permit(ctx, permission)) }()
}

func (q questions) resolve(resolved protocol.ApprovalResolved) {
	if settle := q.open[resolved.ApprovalID]; settle != nil {
		delete(q.open, resolved.ApprovalID)
		settle(resolved.Decision)
	}
}

func (q questions) permit(ctx context.Context, permission domain.Permission) protocol.Answer {
	reply, err := q.editor.RequestPermission(ctx, permission.Request)
	if err != nil {
		return protocol.Answer{Decision: protocol.Decline, Reason: "the editor could not ask the user", Unattended: true}
	}
	return permission.Answer(reply.Outcome)
}

func (q questions) fillIn(ctx context.Context, approval protocol.Approval) protocol.Answer {
	if q.forms {
		if reply, err := q.editor.CreateElicitation(ctx, domain.Form(q.id, approval)); err == nil {
			return domain.FormAnswer(reply)
		}
	}
	return protocol.Answer{Decision: protocol.Decline, Reason: "this editor shows no forms; if you need the answer, ask in your reply", Unattended: true}
}

func (q questions) answer(id string, answer protocol.Answer) {
	// It fails only if the question no longer waits.
	_, _ = protocol.Call(q.ctx, q.client, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: string(q.id), ApprovalID: id, Answer: answer})
}
