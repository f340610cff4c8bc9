package app

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

// show opens the call's item.
func (t *trip) show() {
	if t.action.Item == nil {
		t.action.Item = domain.PlainItem(t.call)
	}
	t.turn.Emit(protocol.ItemStarted{Item: t.item(t.action.Item, protocol.Outcome{Status: protocol.InProgress})})
}

// complete closes the item, and gives the call's one result: free of secrets, and within its limit.
func (t *trip) complete(result tools.Result, err error) tools.Result {
	outcome := protocol.Outcome{Status: protocol.Completed}
	if refused, ok := errors.AsType[*refusal](err); ok {
		result = tools.Result{Text: fmt.Sprintf("Refused, and nothing was changed: %s.", strings.TrimSuffix(refused.reason, ".")), Failed: true}
		for _, v := range refused.violations {
			result.Text += "\n" + v.String()
		}
		outcome = protocol.Outcome{Status: protocol.Declined, Reason: cmp.Or(refused.shown, refused.reason), Violations: refused.violations}
		if refused.answer != nil {
			outcome.Reason = domain.Declined(*refused.answer, t.decision.Reason)
		}
	} else if err != nil {
		result = tools.Result{Text: "Error: " + err.Error(), Failed: true}
		outcome = protocol.Outcome{Status: protocol.Failed, Reason: err.Error()}
	} else if result.Failed {
		outcome.Status = protocol.Failed
	}

	result.Text = t.road.Redact(result.Text)
	if limit := t.limit(); len(result.Text) > limit {
		result.Text = domain.Shorten(result.Text, limit, t.road.Save(result.Text))
	}
	for _, note := range t.notes {
		if note = t.road.Redact(note); t.nested { // to a script, the text is data
			result.Notes = append(result.Notes, t.call.Name+": "+note)
		} else {
			result.Text += "\n\n" + note
		}
	}
	if t.nested {
		result.Value = domain.RedactJSON(result.Value, t.road.Redact)
	}
	if result.Item == nil {
		result.Item = t.action.Item
	}
	if use, ok := result.Item.(protocol.ToolUse); ok && err == nil {
		use.Summary = domain.FirstLine(cmp.Or(t.road.Redact(cmp.Or(use.Summary, result.Summary)), result.Text))
		result.Item = use
	}
	if call, ok := result.Item.(protocol.McpToolCall); ok && err == nil {
		call.Summary = domain.FirstLine(result.Text)
		shown := result.Text
		if t.nested && len(shown) > t.shownLimit() {
			shown = domain.Shorten(shown, t.shownLimit(), t.road.Save(shown))
		}
		call.Result = &protocol.McpCallResult{Content: []protocol.McpContent{{Type: "text", Text: shown}}}
		if len(result.Value) <= t.shownLimit() {
			call.Result.StructuredContent = domain.RedactJSON(result.Value, t.road.Redact)
		}
		result.Item = call
	}
	outcome.Saved = t.saved
	item := t.item(result.Item, outcome)
	t.turn.Emit(protocol.ItemCompleted{Item: item})
	result.Item = item.Body
	return result
}

func (t *trip) item(body protocol.ItemBody, outcome protocol.Outcome) protocol.Item {
	return protocol.Item{ID: t.itemID, Body: domain.Shown(body, outcome, t.turn.Cwd, t.road.Redact)}
}
