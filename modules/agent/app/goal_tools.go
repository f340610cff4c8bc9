package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// unwatchedBudget is the most tokens of a goal that the model sets where nobody is there to stop it.
const unwatchedBudget = 500_000

// audienceKey leads from a turn's context to its thread's audience.
type audienceKey struct{}

type createGoalInput struct {
	Objective   string `json:"objective" jsonschema:"what must be true at the end, in a form that can be checked"`
	TokenBudget int    `json:"token_budget,omitempty" jsonschema:"only if the user gave one"`
}

type updateGoalInput struct {
	Status string `json:"status" jsonschema:"complete or blocked"`
	Reason string `json:"reason,omitempty" jsonschema:"what blocks the goal"`
}

// GoalTools lets the model set a goal and end it. Only the user can replace one that is unfinished, take
// it up again or raise its budget.
func GoalTools(connect func() protocol.Client) []tools.Tool {
	var endedIn atomic.Value // the turn in which the model last ended a goal
	return []tools.Tool{
		goalTool(connect, "create_goal", "Sets a goal, towards which you get one turn after another until it is complete, blocked or out of budget. Use it only when the user asks for a goal.",
			func(turnID string, goal *protocol.Goal, in createGoalInput) (*protocol.GoalSetParams, error) {
				if goal != nil && (goal.Status != protocol.GoalComplete || endedIn.Load() == turnID) {
					return nil, errors.New("the thread has a goal already, which only the user can replace")
				}
				if in.Objective == "" {
					return nil, errors.New("the objective is empty")
				}
				return &protocol.GoalSetParams{Objective: in.Objective, TokenBudget: in.TokenBudget}, nil
			}),
		goalTool(connect, "update_goal", "Ends the work on the thread's goal: as complete once you have checked every part of it, or as blocked if you cannot get on without the user.",
			func(turnID string, _ *protocol.Goal, in updateGoalInput) (*protocol.GoalSetParams, error) {
				status := protocol.GoalStatus(in.Status)
				if status != protocol.GoalComplete && status != protocol.GoalBlocked {
					return nil, errors.New("the status must be complete or blocked")
				}
				endedIn.Store(turnID)
				return &protocol.GoalSetParams{Status: status, Reason: in.Reason}, nil
			}),
		goalTool(connect, "get_goal", "Gives the thread's goal, with its status and the tokens that it has used.",
			func(string, *protocol.Goal, struct{}) (*protocol.GoalSetParams, error) { return nil, nil }),
	}
}

// goalTool makes the change that decide asks for, if any, and gives the goal as it then is.
func goalTool[In any](connect func() protocol.Client, name, description string, decide func(turnID string, goal *protocol.Goal, in In) (*protocol.GoalSetParams, error)) tools.Tool {
	tool := tools.Define(name, description, func(_ context.Context, turn tools.Turn, in In) (tools.Action, error) {
		return tools.Action{Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
			client := connect()
			defer client.Close()
			present, err := protocol.Call(ctx, client, protocol.GoalGet, protocol.ThreadRef{ThreadID: turn.ThreadID})
			if err != nil {
				return tools.Result{}, err
			}
			change, err := decide(turn.ID, present.Goal, in)
			if change != nil {
				if people, ok := ctx.Value(audienceKey{}).(*audience); change.Objective != "" && (!ok || !people.attends()) {
					change.TokenBudget = min(cmp.Or(change.TokenBudget, unwatchedBudget), unwatchedBudget)
				}
				change.ThreadID = turn.ThreadID
				present, err = protocol.Call(ctx, client, protocol.GoalSet, *change)
			}
			if err != nil || present.Goal == nil {
				return tools.Result{Text: "The thread has no goal."}, err
			}
			value, err := json.Marshal(present.Goal)
			text := domain.Standing(*present.Goal)
			if change == nil {
				text += " Its objective:\n" + present.Goal.Objective
			}
			return tools.Result{Text: text, Value: value, Summary: string(present.Goal.Status)}, err
		}}, nil
	})
	tool.Exposure, tool.Scope = tools.Deferred, tools.Thread
	return tool
}
