package domain

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

const (
	// MaxStalls is how many turns in a row may pass without a tool call before a goal counts as blocked.
	MaxStalls = 3
	// maxObjective is in bytes. The objective is told again in each turn.
	maxObjective = 16 << 10
)

// Active reports whether there is a goal to pursue.
func Active(goal *protocol.Goal) bool { return goal != nil && goal.Status == protocol.GoalActive }

// SetGoal returns the goal that params make of the present one, which may be nil.
func SetGoal(present *protocol.Goal, params protocol.GoalSetParams, now time.Time) (*protocol.Goal, error) {
	var goal protocol.Goal
	switch objective := strings.TrimSpace(params.Objective); {
	case params.TokenBudget < 0:
		return nil, protocol.Errorf(protocol.CodeInvalid, "the token budget must be positive")
	case len(objective) > maxObjective:
		return nil, protocol.Errorf(protocol.CodeInvalid, "the objective is longer than %d KiB; put the details in a file and name that", maxObjective>>10)
	case objective != "":
		goal = protocol.Goal{ThreadID: params.ThreadID, Objective: objective, Status: protocol.GoalActive, CreatedAt: now.Unix()}
	case present == nil:
		return nil, protocol.Errorf(protocol.CodeInvalid, "the thread has no goal; give an objective")
	default:
		goal = *present
	}
	if params.TokenBudget > 0 {
		goal.TokenBudget = params.TokenBudget
	}
	switch params.Status {
	case "":
	case protocol.GoalActive, protocol.GoalPaused, protocol.GoalBlocked, protocol.GoalComplete:
		goal.Status, goal.Reason = params.Status, params.Reason
	default:
		return nil, protocol.Errorf(protocol.CodeInvalid, "a goal can be set active, paused, blocked or complete, not %q", params.Status)
	}
	if Active(&goal) && Spent(goal) {
		return nil, protocol.Errorf(protocol.CodeInvalid, "the goal has used %d tokens; give it a larger budget than that", goal.TokensUsed)
	}
	return &goal, nil
}

// Spent reports whether a goal has used its budget.
func Spent(goal protocol.Goal) bool {
	return goal.TokenBudget > 0 && goal.TokensUsed >= goal.TokenBudget
}

// Charge counts a reply against a goal. Cached input is left out, or each step would pay for the whole
// history again.
func Charge(goal protocol.Goal, usage protocol.Usage) *protocol.Goal {
	if goal.TokensUsed += usage.InputTokens - usage.CachedInputTokens + usage.OutputTokens; Spent(goal) {
		goal.Status, goal.Reason = protocol.GoalBudgetLimited, fmt.Sprintf("it has used %d tokens of a budget of %d", goal.TokensUsed, goal.TokenBudget)
	}
	return &goal
}

// AfterTurn returns an active goal as a turn leaves it. Stalls counts the last turns that called no tool.
func AfterTurn(goal protocol.Goal, turn protocol.Turn, stalls int) *protocol.Goal {
	switch {
	case turn.Error != nil:
		goal.Status, goal.Reason = protocol.GoalPaused, "the turn failed: "+turn.Error.Message
	case turn.Status != protocol.TurnDone:
		goal.Status, goal.Reason = protocol.GoalPaused, "the turn was interrupted"
	case stalls >= MaxStalls:
		goal.Status, goal.Reason = protocol.GoalBlocked, fmt.Sprintf("%d turns in a row called no tool", stalls)
	}
	return &goal
}

// Rewound returns the goal of a conversation that went back to where it had an earlier one. Either may be
// nil. What a goal has spent stays spent, and it waits for the user.
func Rewound(present, earlier *protocol.Goal) *protocol.Goal {
	if earlier == nil {
		return nil
	}
	goal := *earlier
	if Active(earlier) {
		goal.Status, goal.Reason = protocol.GoalPaused, "the conversation went back"
	}
	if present != nil && present.CreatedAt == goal.CreatedAt && present.Objective == goal.Objective {
		goal.TokenBudget, goal.TokensUsed, goal.TimeUsedSeconds = present.TokenBudget, present.TokensUsed, present.TimeUsedSeconds
	}
	return &goal
}

// Sequel gives the parameters of the turn that follows one towards a goal. If that had a setup of its own,
// its sequel has the one with which it ended, so that a goal cannot shed a limit that was set for one turn.
func Sequel(params protocol.TurnStartParams, last protocol.Setup, traceID string) protocol.TurnStartParams {
	sequel := protocol.TurnStartParams{OutputSchema: params.OutputSchema, TraceID: traceID}
	if params.Setup != (protocol.Setup{}) {
		sequel.Setup = last
	}
	return sequel
}

// Urge opens a turn towards a goal.
func Urge(goal protocol.Goal) *protocol.Message {
	text := "Work towards this goal, which the user wants reached:\n\n" + goal.Objective + "\n\n" +
		"Look at how things stand, and do the next part. You get another turn after each one until you end the goal with call_tool: " +
		`{"name":"update_goal","arguments":{"status":"complete"}} once you have checked every part of it, ` +
		`or {"name":"update_goal","arguments":{"status":"blocked","reason":"..."}} if you cannot get on without the user.`
	if goal.TokenBudget > 0 {
		text += fmt.Sprintf(" You have used %d of %d tokens, and are stopped when they run out.", goal.TokensUsed, goal.TokenBudget)
	}
	return Notice(text)
}

// Standing tells the model how a goal stands.
func Standing(goal protocol.Goal) string {
	status := strings.Replace(string(goal.Status), string(protocol.GoalBudgetLimited), "out of budget", 1)
	used := strconv.Itoa(goal.TokensUsed)
	if goal.TokenBudget > 0 {
		used += " of " + strconv.Itoa(goal.TokenBudget)
	}
	return fmt.Sprintf("The goal is %s, and has used %s tokens.", status, used)
}
