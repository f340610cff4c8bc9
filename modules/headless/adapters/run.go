// Package adapters projects the event stream onto standard output and standard error.
package adapters

import (
	"context"
	"os"

	"github.com/lintel/lintel/contracts/protocol"
	headless "github.com/lintel/lintel/modules/headless/contract"
)

// printer is one of the two output formats.
type printer interface {
	thread(protocol.Thread) error
	event(protocol.EventBody) error
}

// Run is a headless.Run.
func Run(ctx context.Context, client protocol.Client, job headless.Job) (protocol.Turn, error) {
	var out printer = &textPrinter{stdout: job.Stdout, stderr: job.Stderr}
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
	started, err := protocol.Call(ctx, client, protocol.TurnStart, protocol.TurnStartParams{ThreadID: opened.Thread.ID, Input: job.Input, OutputSchema: job.OutputSchema})
	if err != nil {
		return protocol.Turn{}, err
	}

	// An interrupted turn is followed to its end, so that the output closes properly.
	follow := context.WithoutCancel(ctx)
	defer context.AfterFunc(ctx, func() {
		// It fails only if the turn has just ended by itself.
		_, _ = protocol.Call(follow, client, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: opened.Thread.ID, TurnID: started.Turn.ID})
	})()
	for last := ""; ; {
		event, err := client.Next(follow)
		if err == nil {
			err = out.event(event.Body)
		}
		if err != nil {
			return protocol.Turn{}, err
		}
		switch body := event.Body.(type) {
		case protocol.ItemCompleted:
			if message, ok := body.Item.Body.(protocol.AgentMessage); ok && !message.Abandoned {
				last = message.Text
			}
		case protocol.TurnCompleted:
			if event.TurnID != started.Turn.ID {
				continue
			}
			report(job.Stderr, body.Turn)
			if job.LastMessage != "" && body.Turn.Status == protocol.TurnDone {
				err = os.WriteFile(job.LastMessage, []byte(last), 0o666)
			}
			return body.Turn, err
		}
	}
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
	return protocol.Call(ctx, client, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: job.Resume, Opening: job.Opening})
}
