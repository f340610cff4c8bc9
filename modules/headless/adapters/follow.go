package adapters

import (
	"cmp"
	"context"
	"os"

	"github.com/lintel/lintel/contracts/protocol"
	headless "github.com/lintel/lintel/modules/headless/contract"
)

// follower prints a job's turn, and those that a goal adds to it.
type follower struct {
	job  headless.Job
	out  printer
	goal *protocol.Goal
	// pursued says that the goal was active during this run, so that its end is the run's.
	pursued bool
	last    string
	// check is what the gate held against any of the turns.
	check *protocol.ArchitectureCheck
	// worktrees has the folders of the subagents that had one.
	worktrees map[string]bool
}

func active(goal *protocol.Goal) bool { return goal != nil && goal.Status == protocol.GoalActive }

// follow goes on to the end of an interrupted turn too, so that the output closes properly.
func (f *follower) follow(ctx context.Context, client protocol.Client, threadID string) (protocol.Turn, error) {
	lasting, disarm := context.WithoutCancel(ctx), func() bool { return false }
	defer func() { disarm() }()
	for {
		f.pursued = f.pursued || active(f.goal)
		event, err := client.Next(lasting)
		if err == nil {
			err = f.out.event(event.Body)
		}
		if err != nil {
			return protocol.Turn{}, err
		}
		switch body := event.Body.(type) {
		case protocol.TurnStarted:
			disarm()
			disarm = context.AfterFunc(ctx, func() {
				// It fails only if the turn has just ended by itself.
				_, _ = protocol.Call(lasting, client, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: threadID, TurnID: body.Turn.ID})
			})
		case protocol.GoalUpdated:
			f.goal = &body.Goal
		case protocol.SubagentChanged:
			if body.Agent.Worktree != "" {
				f.worktrees[body.Agent.Worktree] = true
			}
		case protocol.GoalCleared:
			f.goal = nil
		case protocol.ItemCompleted:
			if message, ok := body.Item.Body.(protocol.AgentMessage); ok && !message.Abandoned {
				f.last = message.Text
			}
		case protocol.TurnCompleted:
			if f.note(body.Turn.Architecture); !active(f.goal) {
				return f.end(body.Turn)
			}
		}
	}
}

// note adds up the objections, since each turn answers only for its own changes.
func (f *follower) note(check *protocol.ArchitectureCheck) {
	if check == nil {
		return
	}
	sum := *check
	if f.check != nil {
		sum.Violations = append(f.check.Violations, check.Violations...)
	}
	f.check = &sum
}

func (f *follower) end(turn protocol.Turn) (_ protocol.Turn, err error) {
	if turn.Architecture = f.check; turn.Status == protocol.TurnDone && f.pursued && f.goal != nil && f.goal.Status != protocol.GoalComplete {
		how := map[protocol.GoalStatus]string{protocol.GoalBudgetLimited: "out of budget"}[f.goal.Status]
		turn.Status = protocol.TurnFailed
		turn.Error = &protocol.Error{Code: protocol.CodeFailed, Message: "the goal is " + cmp.Or(how, string(f.goal.Status)) + ": " + cmp.Or(f.goal.Reason, "no reason was given")}
	}
	report(f.job.Stderr, turn)
	if f.job.LastMessage != "" && turn.Status == protocol.TurnDone {
		err = os.WriteFile(f.job.LastMessage, []byte(f.last), 0o666)
	}
	return turn, err
}

// remind says where this run has left work that has not reached the user's own folder.
func (f *follower) remind(ctx context.Context, client protocol.Client, thread protocol.Thread) {
	var origins []string
	if len(f.worktrees) > 0 {
		origins = append(origins, thread.Cwd)
	}
	if thread.WorktreeOf != "" {
		origins, f.worktrees[thread.Cwd] = append(origins, thread.WorktreeOf), true
	}
	for _, origin := range origins {
		page, _ := protocol.Call(ctx, client, protocol.WorktreeList, protocol.Place{Cwd: origin}) // it is only a reminder
		for _, worktree := range page.Data {
			if len(worktree.Files) > 0 && f.worktrees[worktree.Path] {
				say(f.job.Stderr, "lintel: changes wait in %s; 'lintel worktree merge %s' in %s brings them back", worktree.Path, worktree.ID, origin)
			}
		}
	}
}
