package dialect

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

func notify(method string, params object) object { return object{"method": method, "params": params} }

// Event gives the messages that stand for an event that is sent at nowMs. One of Lintel's own has none.
func (t *Translator) Event(event protocol.Event, nowMs int64) []any {
	one := func(method string, params object) []any {
		params["threadId"], params["turnId"] = event.ThreadID, event.TurnID
		return []any{notify(method, params)}
	}
	switch body := event.Body.(type) {
	case protocol.MessageDelta:
		return one("item/agentMessage/delta", object{"itemId": body.ItemID, "delta": body.Delta})
	case protocol.OutputDelta:
		return one("item/commandExecution/outputDelta", object{"itemId": body.ItemID, "delta": body.Delta})
	case protocol.ReasoningDelta:
		return one("item/reasoning/textDelta", object{"itemId": body.ItemID, "delta": body.Delta, "contentIndex": 0})
	case protocol.ItemStarted:
		if o := item(body.Item); o != nil {
			return one("item/started", object{"item": o, "startedAtMs": nowMs})
		}
	case protocol.ItemCompleted:
		switch body.Item.Body.(type) {
		case protocol.ReviewBegun:
			t.known(event.ThreadID).review = body.Item.ID
		case protocol.Review:
			t.known(event.ThreadID).review = ""
		}
		if o := item(body.Item); o != nil {
			return one("item/completed", object{"item": o, "completedAtMs": nowMs})
		}
	case protocol.TurnStarted:
		return one("turn/started", object{"turn": turn(body.Turn)})
	case protocol.TurnCompleted:
		var failure []any
		if thread := t.known(event.ThreadID); thread.review != "" { // or the client would stay in its review mode
			end := protocol.Item{ID: thread.review + "-end", Body: protocol.Review{Text: "The review ended without a result."}}
			for _, event.Body = range []protocol.EventBody{protocol.ItemStarted{Item: end}, protocol.ItemCompleted{Item: end}} {
				failure = append(failure, t.Event(event, nowMs)...)
			}
		}
		if body.Turn.Error != nil {
			failure = append(failure, one("error", object{"error": object{"message": body.Turn.Error.Message}, "willRetry": false})...)
		}
		return append(failure, one("turn/completed", object{"turn": turn(body.Turn)})...)
	case protocol.Retrying:
		return one("error", object{"error": object{"message": body.Error.Message}, "willRetry": true})
	case protocol.Warning:
		return one("warning", object{"message": body.Message})
	case protocol.UsageUpdated:
		return one("thread/tokenUsage/updated", object{"tokenUsage": body.TokenUsage})
	case protocol.DiffUpdated:
		return one("turn/diff/updated", object{"diff": body.Diff})
	case protocol.PlanUpdated:
		return one("turn/plan/updated", present(object{"explanation": body.Explanation, "plan": append([]protocol.PlanStep{}, body.Plan...)}, "explanation"))
	case protocol.GoalUpdated:
		return []any{notify("thread/goal/updated", present(object{"threadId": event.ThreadID, "turnId": event.TurnID, "goal": body.Goal}, "turnId"))}
	case protocol.GoalCleared:
		return []any{notify("thread/goal/cleared", object{"threadId": event.ThreadID})}
	case protocol.PhaseChanged:
		if now := activity(body.Phase); change(&t.known(event.ThreadID).activity, now) {
			return []any{notify("thread/status/changed", object{"threadId": event.ThreadID, "status": status(now)})}
		}
	case protocol.ThreadChanged:
		if change(&t.known(event.ThreadID).name, body.Thread.Name) {
			return []any{notify("thread/name/updated", object{"threadId": event.ThreadID, "threadName": body.Thread.Name})}
		}
	case protocol.ApprovalRequested:
		t.questions[body.ID] = asked{event.ThreadID, len(body.Questions) > 0}
		method, params := question(body)
		params["threadId"], params["turnId"], params["itemId"], params["startedAtMs"] = event.ThreadID, event.TurnID, cmp.Or(body.ItemID, body.ID), nowMs
		return []any{object{"id": body.ID, "method": method, "params": params}}
	case protocol.ApprovalResolved:
		if _, put := t.questions[body.ApprovalID]; put {
			delete(t.questions, body.ApprovalID)
			return []any{notify("serverRequest/resolved", object{"threadId": event.ThreadID, "requestId": body.ApprovalID})}
		}
	}
	return nil
}

// Withholds reports whether an approval must be refused in the client's place. A client that expects a model
// to review approvals may say yes to all that reach it.
func (t *Translator) Withholds(threadID string, approval protocol.ApprovalRequested) bool {
	return len(approval.Questions) == 0 && cmp.Or(t.known(threadID).reviewer, byUser) != byUser
}

func (t *Translator) known(threadID string) *known {
	if t.threads[threadID] == nil {
		t.threads[threadID] = &known{}
	}
	return t.threads[threadID]
}

func change(told *string, now string) (changed bool) {
	changed, *told = *told != now, now
	return changed
}

// question picks Codex's request for an approval. What it has none for is asked as a command is.
func question(q protocol.ApprovalRequested) (method string, params object) {
	if q.Agent != "" {
		q.Reason = q.Agent + " asks: " + q.Reason
	}
	switch {
	case len(q.Questions) > 0:
		// The request has no place of its own for who asks, and why.
		fields := slices.Clone(q.Questions)
		fields[0].Question = strings.TrimSpace(q.Reason + "\n\n" + fields[0].Question)
		return "item/tool/requestUserInput", object{"questions": fields, "isBlocking": true}
	case len(q.Changes) > 0:
		return "item/fileChange/requestApproval", object{"reason": q.Reason}
	}
	params = object{"reason": strings.TrimSpace(q.Reason + "\n\n" + q.Text), "command": q.Command, "cwd": q.Cwd}
	if q.Host != "" {
		params["networkApprovalContext"] = object{"host": q.Host, "protocol": "https"}
	}
	return "item/commandExecution/requestApproval", present(params, "command", "cwd")
}

// Answer translates the client's answer to a question that waits. All that is not a yes is a no.
func (t *Translator) Answer(id string, result json.RawMessage) (answer protocol.ApprovalAnswerParams, waits bool) {
	q, waits := t.questions[id]
	answer.ThreadID, answer.ApprovalID, answer.Decision = q.threadID, id, protocol.Decline
	var given struct {
		Decision any
		Answers  map[string]struct{ Answers []string }
	}
	if json.Unmarshal(result, &given) != nil {
		return answer, waits
	}
	switch decision := given.Decision.(type) {
	case string:
		if d := protocol.Decision(decision); d.Yes() || d == protocol.Cancel {
			answer.Decision = d
		}
	case map[string]any:
		// The server proposes no rule, so none is saved.
		if decision["acceptWithExecpolicyAmendment"] != nil {
			answer.Decision = protocol.Accept
		}
	case nil:
		if q.forWords && len(given.Answers) > 0 {
			answer.Decision, answer.Answers = protocol.Accept, map[string]string{}
			for question, chosen := range given.Answers {
				answer.Answers[question] = strings.Join(chosen.Answers, ", ")
			}
		}
	}
	return answer, waits
}
