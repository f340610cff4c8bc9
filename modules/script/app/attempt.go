package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	script "github.com/lintel/lintel/modules/script/contract"
	"github.com/lintel/lintel/modules/script/domain"
)

// keptPrinted is the most bytes of a workflow's printing that its caller's model gets: the last ones.
const keptPrinted = 8000

// attempt is one start or resumption of a run, and its script's host.
type attempt struct {
	steps   steps
	journal Journal
	history domain.History
	replay  *domain.Replay
	errands *errands
	// open holds the steps that the script has not heard the end of, by id.
	open    map[int]domain.Step
	printed string
}

// run returns an error only if the journal cannot say how the attempt ended.
func (a *attempt) run(ctx context.Context) (protocol.WorkflowRun, error) {
	begin := domain.Record{Thread: a.steps.turn.ThreadID}
	if err := a.journal.Append(begin); err != nil {
		return protocol.WorkflowRun{}, err
	}
	a.history.Apply(begin)
	a.history.Run.Status = protocol.WorkflowRunning
	a.replay, a.errands, a.open = domain.NewReplay(a.history), newErrands(ctx), map[int]domain.Step{}
	a.announce("")

	program := script.Program{Kind: script.Workflow, Source: a.history.Script, Tools: a.steps.callable(), Data: a.history.Args}
	value, err := a.steps.Run(ctx, program, a)
	for more := err == nil; more; { // a script that ends before its journal does may have diverged too
		_, more, err = a.replayed()
	}
	if err == nil {
		err = a.abandoned()
	}
	end, late := domain.End{Status: protocol.WorkflowCompleted, Result: value}, a.errands.end()
	switch {
	case err != nil && ctx.Err() != nil:
		end = domain.End{Status: protocol.WorkflowStopped, Error: context.Cause(ctx).Error()}
		for _, reply := range late {
			if reply.Error == "" { // it got to its end all the same
				if err := a.finish(reply); err != nil {
					return protocol.WorkflowRun{}, err
				}
			}
		}
	case err != nil:
		end = domain.End{Status: protocol.WorkflowFailed, Error: err.Error()}
	}
	a.history.Run.Status, a.history.Run.Result, a.history.Run.Error = end.Status, end.Result, end.Error
	defer a.announce("")
	return a.history.Run, a.journal.Append(domain.Record{End: &end})
}

// abandoned names a step that the script has asked for and that has never started.
func (a *attempt) abandoned() error {
	for _, request := range a.errands.held {
		if step := a.open[request.ID]; request.Op != "sleep" && a.history.Cut[step.Key] == 0 {
			return fmt.Errorf("the script ended without awaiting a step, which did not run: %s", step.Title)
		}
	}
	return nil
}

func (a *attempt) announce(printed string) {
	a.steps.turn.Emit(protocol.WorkflowChanged{Run: a.history.Run, Printed: printed})
}

func (a *attempt) warn(format string, args ...any) {
	a.steps.turn.Emit(protocol.Warning{Message: fmt.Sprintf(format, args...)})
}

// Take implements script.Host. What a script says while it replays has been shown before.
func (a *attempt) Take(request script.Request) error {
	switch request.Op {
	case "text":
		text := domain.Budget(request.Name, keptPrinted/4)
		a.printed += text + "\n"
		a.printed = strings.ToValidUTF8(a.printed[max(0, len(a.printed)-keptPrinted):], "")
		if a.replay.Over() {
			a.announce(text)
		}
		return nil
	case "phase":
		if a.history.Run.Phase = domain.Line(request.Name); !a.replay.Over() {
			return nil
		}
		defer a.announce("")
		return a.journal.Append(domain.Record{Phase: a.history.Run.Phase})
	}
	a.open[request.ID] = domain.NewStep(request)
	a.replay.Asked(a.open[request.ID])
	return a.errands.hold(request)
}

// Next implements script.Host.
func (a *attempt) Next(ctx context.Context) (script.Reply, error) {
	reply, ok, err := a.replayed()
	if ok || err != nil {
		return reply, err
	}
	a.errands.start(a.plan)
	if reply, err = a.errands.next(ctx); err != nil {
		return reply, err
	}
	if ctx.Err() != nil && reply.Error != "" { // it was cut short, and did not fail
		return reply, context.Cause(ctx)
	}
	return reply, a.finish(reply)
}

func (a *attempt) replayed() (reply script.Reply, ok bool, err error) {
	if reply, ok, err = a.replay.Next(); ok {
		delete(a.open, reply.ID)
		a.errands.held = slices.DeleteFunc(a.errands.held, func(request script.Request) bool { return request.ID == reply.ID })
	}
	if err != nil || !a.replay.Over() || !a.history.Amended {
		return reply, ok, err
	}
	if dropped := a.replay.Dropped; len(dropped) > 0 {
		a.warn("The amended script differs from step %d on (%s). Finished steps that no longer count: %d.",
			dropped[0]+1, a.history.Finished[dropped[0]].Title, len(dropped))
	}
	fitted := domain.Record{Fitted: &domain.Fitted{Dropped: a.replay.Dropped}}
	a.history.Apply(fitted)
	err = a.journal.Append(fitted)
	return reply, ok && err == nil, err
}

func (a *attempt) plan(request script.Request) work {
	step := a.open[request.ID]
	if a.history.Cut[step.Key] == 0 {
		if err := a.journal.Append(domain.Record{Began: &step}); err != nil {
			return refuse(err)
		}
		return a.steps.plan(request)
	}
	a.history.Cut[step.Key]--
	if once(request) {
		return refuse(errors.New("it was cut short when the run stopped, and may have had its effect: " + step.Title))
	}
	if request.Op != "sleep" {
		a.warn("This step was cut short when the run stopped, and starts again: %s", step.Title)
	}
	return a.steps.plan(request)
}

func (a *attempt) finish(reply script.Reply) error {
	step := a.open[reply.ID]
	delete(a.open, reply.ID)
	step.Reply = reply
	if err := a.journal.Append(domain.Record{Finished: &step}); err != nil {
		return err
	}
	a.history.Run.Steps++
	a.announce("")
	return nil
}
