package adapters

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/script/app"
	"github.com/lintel/lintel/modules/script/domain"
)

// Console is `lintel workflow`.
type Console struct {
	app.Workflows
	Ask            app.Ask
	Stdout, Stderr io.Writer
	// Call runs a turn that only calls one tool, and prints its progress. Earlier is the thread of the run's last
	// attempt, if any, whose mode, model and worktree it must keep.
	Call func(ctx context.Context, earlier, tool string, arguments protocol.JSON) error
}

// Start runs an order, with the script that which names: a saved workflow, or else a file. The question comes
// first, because the turn can ask none.
func (c Console) Start(ctx context.Context, order app.Order, which string) error {
	if domain.CheckName(which) == nil {
		order.Name = which
	} else if which != "" {
		source, err := ReadScript(which)
		if err != nil {
			return err
		}
		order.Script = domain.Tidy(string(source))
	}
	id, err := c.Admit(ctx, c.Ask, order)
	if err != nil {
		return err
	}
	arguments, err := json.Marshal(app.Order{RunID: id})
	if err != nil {
		return err
	}
	history, err := c.Journals.Read(id)
	if err != nil {
		return err
	}
	outcome := c.Call(ctx, history.Run.ThreadID, app.RunTool, arguments)
	history, err = c.Journals.Read(id)
	switch {
	case err != nil:
		return err
	case history.Run.Status != protocol.WorkflowCompleted:
		fmt.Fprintln(c.Stderr, "go on with: lintel workflow resume", id)
	case history.Run.Result != nil:
		fmt.Fprintln(c.Stdout, domain.Visible(domain.Plain(history.Run.Result)))
	}
	return outcome
}

// Pick gives the run that the user named, or else the folder's newest in one of the given states.
func (c Console) Pick(named []string, statuses ...protocol.WorkflowStatus) (string, error) {
	if len(named) > 0 {
		return named[0], nil
	}
	runs, err := c.Journals.List()
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(runs, func(run protocol.WorkflowRun) bool { return slices.Contains(statuses, run.Status) }); i >= 0 {
		return runs[i].ID, nil
	}
	return "", protocol.Errorf(protocol.CodeNotFound, "this folder has no %s run", statuses[0])
}

// SaveFile saves the script in a file.
func (c Console) SaveFile(ctx context.Context, name, path string) error {
	source, err := ReadScript(path)
	if err != nil {
		return err
	}
	return c.Save(ctx, c.Ask, name, string(source))
}

// List prints the saved workflows and the runs.
func (c Console) List() error {
	saved, err := c.Library.List()
	if err != nil {
		return err
	}
	runs, err := c.Journals.List()
	if err == nil {
		_, err = io.WriteString(c.Stdout, domain.Listing(saved, runs))
	}
	return err
}

// Show prints the script of a run or a saved workflow.
func (c Console) Show(which string) error {
	history, err := c.Journals.Read(which)
	source := history.Script
	if history.Run.ID == "" {
		var saved protocol.Workflow
		saved, err = c.Library.Find(which)
		source = saved.Script
	}
	if err == nil {
		_, err = io.WriteString(c.Stdout, domain.Visible(source))
	}
	return err
}

// Stop stops a run, and prints how it stands.
func (c Console) Stop(ctx context.Context, id string) error {
	run, err := c.Journals.Stop(ctx, id)
	if err == nil {
		_, err = fmt.Fprintf(c.Stdout, "Run %s is %s.\n", run.ID, run.Status)
	}
	return err
}
