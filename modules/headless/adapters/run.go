// Package adapters projects the event stream onto standard output and standard error.
package adapters

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	headless "github.com/lintel/lintel/modules/headless/contract"
)

// printer is one of the two output formats.
type printer interface {
	thread(protocol.Thread) error
	event(protocol.EventBody) error
}

// Run performs a job and returns its last turn, as failed if it left a goal unreached. When ctx ends, the
// turn is interrupted. An error means that no turn ran to its end.
func Run(ctx context.Context, client protocol.Client, job headless.Job) (protocol.Turn, error) {
	var out printer = &textPrinter{stdout: job.Stdout, stderr: job.Stderr, reviewJSON: job.ReviewJSON, agents: map[string]protocol.SubagentStatus{}}
	if job.JSON {
		out = newJSONPrinter(job.Stdout)
	}

	opened, err := open(ctx, client, job)
	if err != nil {
		return protocol.Turn{}, err
	}
	if err := out.thread(opened.Thread); err != nil {
		return protocol.Turn{}, err
	}
	if err := begin(ctx, client, opened.Thread.ID, job); err != nil {
		return protocol.Turn{}, err
	}
	f := follower{job: job, out: out, goal: opened.Thread.Goal, worktrees: map[string]bool{}}
	defer f.remind(context.WithoutCancel(ctx), client, opened.Thread)
	return f.follow(ctx, client, opened.Thread.ID)
}

func begin(ctx context.Context, client protocol.Client, threadID string, job headless.Job) (err error) {
	switch {
	case job.Goal != nil:
		goal := *job.Goal
		goal.ThreadID, goal.OutputSchema = threadID, job.OutputSchema
		_, err = protocol.Call(ctx, client, protocol.GoalSet, goal)
	case job.Tool != "":
		if job.Fork { // or the copy would go on towards its original's goal
			if _, err := protocol.Call(ctx, client, protocol.GoalClear, protocol.ThreadRef{ThreadID: threadID}); err != nil {
				return err
			}
		}
		_, err = protocol.Call(ctx, client, protocol.ThreadTool, protocol.ThreadToolParams{ThreadID: threadID, Tool: job.Tool, Arguments: job.Arguments})
	default:
		_, err = protocol.Call(ctx, client, protocol.TurnStart, protocol.TurnStartParams{ThreadID: threadID, Input: job.Input, OutputSchema: job.OutputSchema})
	}
	return err
}

func open(ctx context.Context, client protocol.Client, job headless.Job) (protocol.ThreadResult, error) {
	job.Unattended, job.ExcludeTurns = true, true
	if job.Last != "" {
		page, err := protocol.Call(ctx, client, protocol.ThreadList, protocol.ThreadListParams{Cwd: job.Last, Limit: 1})
		if err != nil {
			return protocol.ThreadResult{}, err
		}
		if len(page.Data) == 0 {
			return protocol.ThreadResult{}, protocol.Errorf(protocol.CodeNotFound, "there is no thread of %s to resume", job.Last)
		}
		job.Resume = page.Data[0].ID
	}
	if job.Resume == "" {
		return protocol.Call(ctx, client, protocol.ThreadStart, job.ThreadStartParams)
	}
	if job.Fork {
		return protocol.Call(ctx, client, protocol.ThreadFork, protocol.ThreadForkParams{ThreadID: job.Resume, Opening: job.Opening})
	}
	return protocol.Call(ctx, client, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: job.Resume, Opening: job.Opening})
}
