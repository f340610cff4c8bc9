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

// Run is a headless.Run.
func Run(ctx context.Context, client protocol.Client, job headless.Job) (protocol.Turn, error) {
	var out printer = &textPrinter{stdout: job.Stdout, stderr: job.Stderr}
	if job.JSON {
		out = newJSONPrinter(job.Stdout)
	}

	job.Thread.Unattended = true
	opened, err := protocol.Call(ctx, client, protocol.ThreadStart, job.Thread)
	if err != nil {
		return protocol.Turn{}, err
	}
	if err := out.thread(opened.Thread); err != nil {
		return protocol.Turn{}, err
	}
	started, err := protocol.Call(ctx, client, protocol.TurnStart, protocol.TurnStartParams{ThreadID: opened.Thread.ID, Input: job.Input})
	if err != nil {
		return protocol.Turn{}, err
	}

	// An interrupted turn is followed to its end, so that the output closes properly.
	follow := context.WithoutCancel(ctx)
	defer context.AfterFunc(ctx, func() {
		// It fails only if the turn has just ended by itself.
		_, _ = protocol.Call(follow, client, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: opened.Thread.ID, TurnID: started.Turn.ID})
	})()
	for {
		event, err := client.Next(follow)
		if err == nil {
			err = out.event(event.Body)
		}
		if err != nil {
			return protocol.Turn{}, err
		}
		if end, ok := event.Body.(protocol.TurnCompleted); ok {
			report(job.Stderr, end.Turn)
			return end.Turn, nil
		}
	}
}
