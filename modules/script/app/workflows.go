package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	script "github.com/lintel/lintel/modules/script/contract"
	"github.com/lintel/lintel/modules/script/domain"
)

// Library holds the saved workflows that can run in one folder, and the user's lasting approvals.
type Library interface {
	List() ([]protocol.Workflow, error)
	Find(name string) (protocol.Workflow, error)
	Save(name, source string) error
	Approved(source string) bool
	Approve(source string) error
}

// Journals holds the runs of one folder.
type Journals interface {
	Create(first domain.Record) (id string, err error)
	// Open gives CodeConflict while another has the journal open. The context ends when the run is asked to stop.
	Open(ctx context.Context, id string) (context.Context, Journal, domain.History, error)
	Read(id string) (domain.History, error)
	List() ([]protocol.WorkflowRun, error)
	Stop(ctx context.Context, id string) (protocol.WorkflowRun, error)
}

// Journal is one run's record.
type Journal interface {
	// Append returns once the record is on the disk.
	Append(domain.Record) error
	Close() error
}

// Workflows sees to it that no script is saved or enters a journal without a person's yes.
type Workflows struct {
	Cwd      string
	Library  Library
	Journals Journals
	Run      script.Run
}

// Order names what to run.
type Order struct {
	Name   string        `json:"name,omitempty" jsonschema:"a saved workflow"`
	Script string        `json:"script,omitempty"`
	RunID  string        `json:"run_id,omitempty" jsonschema:"a run to resume"`
	Args   protocol.JSON `json:"args,omitempty" jsonschema:"any JSON, for the script's args"`
}

// Ask waits for a person.
type Ask = func(context.Context, protocol.Approval) protocol.Answer

// Admit gives the run that an order means, ready for its next attempt: a new one, an amended one, or an
// earlier one as it is.
func (w Workflows) Admit(ctx context.Context, ask Ask, order Order) (id string, err error) {
	source, err := w.source(order)
	if err != nil {
		return "", err
	}
	if order.RunID != "" {
		return order.RunID, w.amend(ctx, ask, order, source)
	}
	var args bytes.Buffer
	if err := json.Compact(&args, order.Args); err != nil && len(order.Args) > 0 {
		return "", protocol.Errorf(protocol.CodeInvalid, "the args are not JSON: %v", err)
	}
	if !w.Library.Approved(source) {
		reason := "Run this workflow?"
		if order.Name != "" {
			reason = fmt.Sprintf("Run the workflow %s? You will not be asked again until it changes.", order.Name)
		}
		if err := w.approve(ctx, ask, reason, source, args.Bytes()); err != nil {
			return "", err
		}
		if order.Name != "" {
			if err := w.Library.Approve(source); err != nil {
				return "", err
			}
		}
	}
	start := domain.Start{Format: domain.Format, Name: order.Name, Cwd: w.Cwd, Args: args.Bytes(), At: time.Now().Unix()}
	return w.Journals.Create(domain.Record{Start: &start, Script: source})
}

// source is empty if the order only resumes.
func (w Workflows) source(order Order) (string, error) {
	switch {
	case order.Name != "" && order.Script != "":
		return "", protocol.Errorf(protocol.CodeInvalid, "give a name or a script, not both")
	case order.RunID != "" && len(order.Args) > 0:
		return "", protocol.Errorf(protocol.CodeInvalid, "a resumed run keeps its own args")
	case order.Name != "":
		saved, err := w.Library.Find(order.Name)
		return saved.Script, err
	case order.Script != "" || order.RunID == "":
		return domain.Tidy(order.Script), nil
	}
	return "", nil
}

func (w Workflows) amend(ctx context.Context, ask Ask, order Order, source string) (err error) {
	ctx, journal, history, err := w.Journals.Open(ctx, order.RunID)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, journal.Close()) }()
	if source == "" || source == history.Script {
		if history.Run.Status == protocol.WorkflowCompleted && !history.Amended {
			return protocol.Errorf(protocol.CodeConflict, "run %s has completed", order.RunID)
		}
		return nil
	}
	if err := w.approve(ctx, ask, "Go on with run "+order.RunID+" under this script?", source, history.Args); err != nil {
		return err
	}
	return journal.Append(domain.Record{Script: source})
}

// Save keeps a script under a name, in place of any that had it. The yes to that lets it run.
func (w Workflows) Save(ctx context.Context, ask Ask, name, source string) error {
	if err := domain.CheckName(name); err != nil {
		return err
	}
	source = domain.Tidy(source)
	verb := "Save this script as"
	if _, err := w.Library.Find(name); err == nil {
		verb = "Put this script in the place of"
	}
	if err := w.approve(ctx, ask, fmt.Sprintf("%s the workflow %s? It can then run without a question.", verb, name), source, nil); err != nil {
		return err
	}
	if err := w.Library.Save(name, source); err != nil {
		return err
	}
	return w.Library.Approve(source)
}

// approve checks a script first, so that nobody reads one that cannot run.
func (w Workflows) approve(ctx context.Context, ask Ask, reason, source string, args protocol.JSON) error {
	if err := domain.CheckSource(source); err != nil {
		return err
	}
	if _, err := w.Run(ctx, script.Program{Kind: script.Syntax, Source: source}, nil); err != nil {
		return err
	}
	if answer := ask(ctx, domain.Question(reason, source, args)); !answer.Decision.Yes() {
		return errors.New(strings.TrimSuffix("the script was not approved: "+answer.Reason, ": "))
	}
	return nil
}
