package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	schedule "github.com/lintel/lintel/modules/schedule/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Desk is what one thread's tools work with.
type Desk struct {
	Planner schedule.Planner
	Connect func() protocol.Client
	Redact  func(string) string
	// InWorktree says that the thread's folder is a copy, which a later run would not find.
	InWorktree bool
}

type addInput struct {
	Prompt   string `json:"prompt" jsonschema:"The whole task. The run sees nothing of this conversation."`
	Cron     string `json:"cron,omitempty" jsonschema:"Five fields, to repeat it"`
	At       string `json:"at,omitempty" jsonschema:"To run once: 2030-01-31 09:00, 17:30 or a delay such as 90m"`
	Window   string `json:"window,omitempty" jsonschema:"Off-peak hours such as 22:00-06:00: alone to run once in them, or with cron"`
	Zone     string `json:"zone,omitempty" jsonschema:"IANA time zone; by default the machine's"`
	ReadOnly bool   `json:"read_only,omitempty" jsonschema:"Set it if the task need not change files"`
}

type manageInput struct {
	Action string `json:"action" jsonschema:"pause, resume, stop (the run in progress), remove or run_due"`
	ID     string `json:"id,omitempty" jsonschema:"The schedule; run_due takes none"`
}

// Tools are all deferred, and no subagent gets them.
func (d Desk) Tools() []tools.Tool {
	all := []tools.Tool{
		tools.Define("schedule_add", `Schedules a prompt to run later in this folder, unattended and in a new thread: recurring (cron), once
(a timer or reminder) or off-peak (overnight). The user is asked to approve it.`, d.add),
		tools.Define("schedule_list", "Lists this folder's scheduled prompts, with their next and last runs.", d.list),
		tools.Define("schedule_manage", "Pauses, resumes, stops or removes (cancels) a scheduled prompt, or runs all that are due. The user is asked.", d.manage),
	}
	for i := range all {
		all[i].Traits = tools.Traits{Exposure: tools.Deferred, Scope: tools.Thread, Heirs: tools.Nobody}
	}
	return all
}

// approved makes an action that puts its own question, so that no mode, rule or earlier answer spares it.
func (d Desk) approved(turn tools.Turn, question protocol.Approval, do func(context.Context) (string, error)) (tools.Action, error) {
	if turn.ApprovalPolicy == protocol.AskNever {
		return tools.Action{}, errors.New("schedules change only with the user's approval, and the approval policy is never to ask")
	}
	return tools.Action{Run: func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
		answer := turn.Ask(ctx, question)
		if !answer.Decision.Yes() {
			turn.Emit(protocol.Judged{ItemID: grant.ItemID, By: "user", Verdict: "deny", Reason: d.Redact(answer.Reason)})
			return tools.Result{}, fmt.Errorf("schedules change only with the user's approval: %s", cmp.Or(answer.Reason, "the answer was no"))
		}
		turn.Emit(protocol.Judged{ItemID: grant.ItemID, By: "user", Verdict: "allow", Reason: string(answer.Decision)})
		text, err := do(ctx)
		return tools.Result{Text: text}, err
	}}, nil
}

// exactly shows schedules with their whole prompts, in fences that no prompt can close.
func exactly(list ...protocol.Schedule) string {
	var parts []string
	for _, s := range list {
		text, fence := Terms(s)+"\n"+s.Prompt, "```"
		for strings.Contains(text, fence) {
			fence += fence
		}
		parts = append(parts, fence+"\n"+text+"\n"+fence)
	}
	return strings.Join(parts, "\n\n")
}

func (d Desk) add(_ context.Context, turn tools.Turn, in addInput) (tools.Action, error) {
	if d.InWorktree {
		return tools.Action{}, errors.New("a worktree does not last; the user can set the schedule from the original folder")
	}
	in.Prompt = strings.ReplaceAll(in.Prompt, "\r\n", "\n")
	if d.Redact(in.Prompt) != in.Prompt || strings.ContainsFunc(in.Prompt, plaintext.Unseen) {
		return tools.Action{}, errors.New("the user could not see this prompt exactly: leave out secrets and invisible characters")
	}
	setup := turn.Setup
	if in.ReadOnly {
		setup.Sandbox = protocol.SandboxReadOnly
	}
	draft, err := d.Planner.Draft(protocol.ScheduleAddParams{
		Prompt: in.Prompt, Setup: setup, ScheduleTime: protocol.ScheduleTime{Cron: in.Cron, At: in.At, Window: in.Window, Zone: in.Zone},
	})
	if err != nil {
		return tools.Action{}, err
	}
	draft.ThreadID = turn.ThreadID
	question := protocol.Approval{Reason: "this prompt would run later, with nobody watching", Text: exactly(draft)}
	return d.approved(turn, question, func(context.Context) (string, error) {
		return "Scheduled " + Describe(draft) + NeedsRunner, d.Planner.Add(draft)
	})
}

// NeedsRunner is what whoever adds a schedule must know.
const NeedsRunner = "It runs only while 'lintel app-server --listen unix://' does, or when a system timer calls 'lintel schedule run-due'."

// own keeps other projects' prompts from the model.
func (d Desk) own(turn tools.Turn) ([]protocol.Schedule, error) {
	all, err := d.Planner.List()
	return slices.DeleteFunc(all, func(s protocol.Schedule) bool { return s.Cwd != turn.Cwd }), err
}

func (d Desk) list(_ context.Context, turn tools.Turn, _ struct{}) (tools.Action, error) {
	return tools.Action{Run: func(context.Context, tools.Grant) (tools.Result, error) {
		own, err := d.own(turn)
		return tools.Result{Text: cmp.Or(Describe(own...), "This folder has no schedules.")}, err
	}}, nil
}

func (d Desk) manage(_ context.Context, turn tools.Turn, in manageInput) (tools.Action, error) {
	var do func() error
	switch in.Action {
	case "run_due":
		return d.approved(turn, protocol.Approval{Reason: "all schedules that are due would run now", Text: "Run the schedules that are due."}, func(ctx context.Context) (string, error) {
			ran, err := d.Planner.RunDue(ctx, d.Connect)
			count := len(ran)
			return fmt.Sprintf("Runs: %d\n%s", count, Describe(slices.DeleteFunc(ran, func(s protocol.Schedule) bool { return s.Cwd != turn.Cwd })...)), err
		})
	case "pause", "resume":
		do = func() error { _, err := d.Planner.Pause(in.ID, in.Action == "pause"); return err }
	case "stop":
		do = func() error { return d.Planner.Stop(in.ID) }
	case "remove":
		do = func() error { return d.Planner.Remove(in.ID) }
	default:
		return tools.Action{}, errors.New("the action must be pause, resume, stop, remove or run_due")
	}
	own, err := d.own(turn)
	i := slices.IndexFunc(own, func(s protocol.Schedule) bool { return s.ID == in.ID })
	if err != nil || i < 0 {
		return tools.Action{}, cmp.Or(err, fmt.Errorf("this folder has no schedule %q; schedule_list gives the ids", in.ID))
	}
	what := in.Action + " schedule " + in.ID
	return d.approved(turn, protocol.Approval{Reason: "this would " + what, Text: exactly(own[i])}, func(context.Context) (string, error) {
		return "Done: " + what, do()
	})
}
