package app

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/script/domain"
	subagent "github.com/lintel/lintel/modules/subagent/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// RunTool takes an Order.
const RunTool = "run_workflow"

//go:embed run_workflow.md
var runDescription string

type saveInput struct {
	Name   string `json:"name"`
	Script string `json:"script" jsonschema:"as for run_workflow; a comment on its first line describes it"`
}

type listInput struct {
	Name  string `json:"name,omitempty" jsonschema:"show this saved workflow's script instead"`
	RunID string `json:"run_id,omitempty" jsonschema:"show this run's script instead"`
}

type stopInput struct {
	RunID string `json:"run_id"`
}

// Source gives the tools of workflows, which cost one word until they are looked for.
func (w Workflows) Source(ground Ground, agent subagent.Run) tools.Source {
	all := sync.OnceValue(func() []tools.Tool { return w.define(ground, agent) })
	return tools.Source{Hint: "workflows", List: func(context.Context) ([]tools.Tool, error) { return all(), nil }}
}

// None of the tools changes the workspace itself: each step is judged on its own.
func (w Workflows) define(ground Ground, agent subagent.Run) []tools.Tool {
	return []tools.Tool{
		deferred(RunTool, runDescription, func(ctx context.Context, turn tools.Turn, grant tools.Grant, order Order) (tools.Result, error) {
			return w.perform(ctx, steps{&caller{Ground: ground, turn: turn, grant: grant}, agent}, order)
		}),
		deferred("save_workflow", "Saves a workflow script under a name for later runs, or amends a saved one. The user approves it first.",
			func(ctx context.Context, turn tools.Turn, _ tools.Grant, in saveInput) (tools.Result, error) {
				return tools.Result{Text: "Saved the workflow " + in.Name + "."}, w.Save(ctx, asker(turn), in.Name, in.Script)
			}),
		deferred("list_workflows", "Lists the saved workflows and this folder's workflow runs.",
			func(_ context.Context, _ tools.Turn, _ tools.Grant, in listInput) (tools.Result, error) {
				return w.list(in)
			}),
		deferred("stop_workflow", "Stops a workflow run that goes on in another thread or process. It can be resumed.",
			func(ctx context.Context, _ tools.Turn, _ tools.Grant, in stopInput) (tools.Result, error) {
				run, err := w.Journals.Stop(ctx, in.RunID)
				return tools.Result{Text: fmt.Sprintf("Run %s is %s.", run.ID, run.Status)}, err
			}),
	}
}

// deferred runs under the turn's own context. That of Run ends a moment later, in which a script would take
// an interrupted step for a failed one, and go on.
func deferred[In any](name, description string, run func(context.Context, tools.Turn, tools.Grant, In) (tools.Result, error)) tools.Tool {
	tool := tools.Define(name, description, func(ctx context.Context, turn tools.Turn, in In) (tools.Action, error) {
		return tools.Action{Run: func(_ context.Context, grant tools.Grant) (tools.Result, error) { return run(ctx, turn, grant, in) }}, nil
	})
	tool.Traits = tools.Traits{Exposure: tools.Deferred, Scope: tools.Thread}
	return tool
}

func asker(turn tools.Turn) Ask {
	if turn.ApprovalPolicy != protocol.AskNever {
		return turn.Ask
	}
	return func(context.Context, protocol.Approval) protocol.Answer {
		return protocol.Answer{Decision: protocol.Decline, Reason: "the approval policy is never", Unattended: true}
	}
}

func (w Workflows) perform(ctx context.Context, steps steps, order Order) (result tools.Result, err error) {
	id, err := w.Admit(ctx, asker(steps.turn), order)
	if err != nil {
		return result, err
	}
	ctx, journal, history, err := w.Journals.Open(ctx, id)
	if err != nil {
		return result, err
	}
	a := attempt{steps: steps, journal: journal, history: history}
	run, err := a.run(ctx)
	if err = errors.Join(err, journal.Close()); err != nil {
		return result, err
	}
	result = tools.Result{Failed: run.Status != protocol.WorkflowCompleted, Paths: steps.touched()}
	if result.Text = fmt.Sprintf("Workflow run %s %s", id, run.Status); result.Failed {
		result.Text += ", and can be resumed: " + run.Error
	} else {
		result.Text += ".\nResult: " + cmp.Or(string(run.Result), "none")
	}
	if a.printed != "" {
		result.Text += "\nPrinted:\n" + a.printed
	}
	result.Text += steps.heard()
	return result, nil
}

func (w Workflows) list(in listInput) (tools.Result, error) {
	switch {
	case in.Name != "":
		saved, err := w.Library.Find(in.Name)
		return tools.Result{Text: saved.Script}, err
	case in.RunID != "":
		history, err := w.Journals.Read(in.RunID)
		return tools.Result{Text: history.Script}, err
	}
	saved, err := w.Library.List()
	if err != nil {
		return tools.Result{}, err
	}
	runs, err := w.Journals.List()
	return tools.Result{Text: domain.Listing(saved, runs), Summary: fmt.Sprintf("%d saved, %d runs", len(saved), len(runs))}, err
}

// Start performs protocol.WorkflowStart.
func Start(ctx context.Context, client protocol.Client, params protocol.WorkflowStartParams) (protocol.TurnResult, error) {
	order, err := json.Marshal(Order{Name: params.Name, Script: params.Script, RunID: params.RunID, Args: params.Args})
	if err != nil {
		return protocol.TurnResult{}, protocol.Errorf(protocol.CodeInvalid, "the args are not JSON: %v", err)
	}
	return protocol.Call(ctx, client, protocol.ThreadTool, protocol.ThreadToolParams{ThreadID: params.ThreadID, Tool: RunTool, Arguments: order})
}
