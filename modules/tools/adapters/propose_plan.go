package adapters

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

//go:embed propose_plan.md
var proposePlanDescription string

type proposePlanInput struct {
	Plan string `json:"plan" jsonschema:"in Markdown"`
}

// ProposePlan is the model's only way out of plan mode. Unless it names another mode, a yes leads to the
// user's usual setup, or to auto mode if that is plan mode too.
func ProposePlan(usual protocol.Setup) tools.Tool {
	usual = protocol.Setup{Mode: usual.Mode, Sandbox: usual.Sandbox, ApprovalPolicy: usual.ApprovalPolicy}
	if usual.Mode == "" || usual.Mode == protocol.ModePlan {
		usual.Mode = protocol.ModeAuto
	}
	tool := tools.Define("propose_plan", proposePlanDescription, func(_ context.Context, turn tools.Turn, in proposePlanInput) (tools.Action, error) {
		switch {
		case turn.Mode != protocol.ModePlan:
			return tools.Action{}, errors.New("this is not plan mode, so no approval is needed; do the work")
		case strings.TrimSpace(in.Plan) == "":
			return tools.Action{}, errors.New("the plan is empty")
		}
		return tools.Action{Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
			others := slices.DeleteFunc([]protocol.Mode{protocol.ModeAuto, protocol.ModeEdit, protocol.ModeBuild}, func(mode protocol.Mode) bool { return mode == usual.Mode })
			answer := turn.Ask(ctx, protocol.Approval{Reason: fmt.Sprintf("Carry out this plan in %s mode?", usual.Mode), Text: in.Plan, Modes: slices.Insert(others, 0, usual.Mode)})
			if !answer.Decision.Yes() {
				return tools.Result{Text: "Plan mode stays on, because " + domain.Refusal(answer), Summary: domain.Declined(answer, "plan mode stays on"), Failed: true}, nil
			}
			next := usual
			if answer.Mode != "" && answer.Mode != usual.Mode {
				next = protocol.Setup{Mode: answer.Mode}
			}
			turn.Emit(protocol.ThreadChanged{Thread: protocol.Thread{ID: turn.ThreadID, Setup: next}})
			// The plan outlasts a summary, so its words must also hold once it is done.
			text := fmt.Sprintf("The user approved this plan, and the mode became %s. Carry out what of it is not yet done.\n\n%s", next.Mode, in.Plan)
			return tools.Result{Text: text, Topic: "approved plan", Summary: fmt.Sprintf("approved for %s mode", next.Mode)}, nil
		}}, nil
	})
	tool.Scope, tool.Heirs = tools.Thread, tools.Nobody
	return tool
}
