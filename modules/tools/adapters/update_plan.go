package adapters

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

//go:embed update_plan.md
var updatePlanDescription string

type updatePlanInput struct {
	Explanation string `json:"explanation,omitempty"`
	Plan        []struct {
		Step   string `json:"step"`
		Status string `json:"status" jsonschema:"pending, in_progress or completed"`
	} `json:"plan"`
}

// UpdatePlan keeps the model's list of steps, in a result that outlasts compaction.
func UpdatePlan(redact func(string) string) tools.Tool {
	tool := tools.Define("update_plan", updatePlanDescription, func(_ context.Context, turn tools.Turn, in updatePlanInput) (tools.Action, error) {
		update := protocol.PlanUpdated{Explanation: redact(in.Explanation), Plan: []protocol.PlanStep{}}
		text, done := "The plan:", 0
		for i, step := range in.Plan {
			switch text += fmt.Sprintf("\n%d. [%s] %s", i+1, step.Status, step.Step); step.Status {
			case "in_progress", "inProgress":
				step.Status = "inProgress"
			case "completed":
				done++
			case "pending":
			default:
				return tools.Action{}, fmt.Errorf("the status of step %d is pending, in_progress or completed, not %q", i+1, step.Status)
			}
			update.Plan = append(update.Plan, protocol.PlanStep{Step: redact(strings.TrimSpace(step.Step)), Status: step.Status})
		}
		return tools.Action{Run: func(context.Context, tools.Grant) (tools.Result, error) {
			turn.Emit(update)
			return tools.Result{Text: text, Topic: "plan", Summary: fmt.Sprintf("%d of %d steps done", done, len(in.Plan))}, nil
		}}, nil
	})
	tool.Scope, tool.Heirs = tools.Thread, tools.Readers
	return tool
}
