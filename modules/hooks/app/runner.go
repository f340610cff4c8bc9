// Package app fires one thread's hooks, and weighs what they say.
package app

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/hooks/domain"
	patch "github.com/lintel/lintel/modules/patch/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// maxBackground is the most async hooks of one thread that run at a time.
const maxBackground = 32

// Parts are what one thread's hooks work with.
type Parts struct {
	// Hooks run in this order, one after the other.
	Hooks []domain.Hook
	// Warnings are shown with the first prompt.
	Warnings []string
	Thread   protocol.Thread
	// Root is the project's, and Home the user's.
	Root, Home string
	// Folder gives where hooks run for a working folder: Root, or the root of a worktree.
	Folder func(cwd string) string
	// Host reaches the thread between turns.
	Host tools.Turn
	// Transcript gives the path of the thread's log.
	Transcript func() string
	Execute    func(ctx context.Context, hook domain.Hook, dir string, input []byte) (domain.Exit, error)
	// Scripts reads the scripts under a root that a command names.
	Scripts func(root, command string) map[string][]byte
	Redact  func(string) string
	// Connect opens a client of the thread's engine.
	Connect func() protocol.Client
}

// Runner holds the hooks of one thread and of its subagents.
type Runner struct {
	Parts
	background chan struct{}

	mu sync.Mutex
	// named lists the scripts that each command had at the start.
	named map[string][]string
	// accepted are the scripts as they were then, or at a yes of the user's.
	accepted map[version]bool
}

// New reads the hooks' scripts, and runs nothing.
func New(parts Parts) *Runner {
	r := &Runner{Parts: parts, background: make(chan struct{}, maxBackground), named: map[string][]string{}, accepted: map[version]bool{}}
	for _, hook := range parts.Hooks {
		r.pin(hook)
	}
	return r
}

// pick lists the hooks of an event that are wanted. One that stands twice runs once.
func (r *Runner) pick(event string, wanted func(domain.Hook) bool) (picked []domain.Hook) {
	for _, hook := range r.Hooks {
		if hook.Event != event || wanted != nil && !wanted(hook) {
			continue
		}
		if !slices.ContainsFunc(picked, func(other domain.Hook) bool {
			return other.Plugin == hook.Plugin && other.Line() == hook.Line() && other.Async == hook.Async && other.OnFailure == hook.OnFailure
		}) {
			picked = append(picked, hook)
		}
	}
	return picked
}

// fire runs a hook, shows the user what is theirs, and puts its word on record. A Reason that it gives names the hook.
func (r *Runner) fire(ctx context.Context, turn tools.Turn, hook domain.Hook, itemID string, fields domain.Object) (reply domain.Reply) {
	input := r.input(turn, hook, fields)
	err := r.vet(ctx, turn, hook)
	// A guard must not give way because the model has edited it.
	blocks := hook.OnFailure == "block" || err != nil && hook.Event == domain.PreToolUse && !hook.Async
	if err == nil && hook.Async {
		err = r.detach(hook, r.Folder(turn.Cwd), input)
	} else if err == nil {
		reply, err = r.hear(ctx, hook, r.Folder(turn.Cwd), input)
	}
	switch {
	case ctx.Err() != nil:
		return domain.Reply{}
	case err != nil:
		reply.Reason = r.Redact(fmt.Sprintf("%s failed: %v", hook.Name(), err))
		if turn.Emit(protocol.Warning{Message: reply.Reason}); blocks {
			reply.Verdict = domain.Deny
		}
	case reply.Verdict != "":
		word := map[string]string{domain.Allow: " allows it", domain.Ask: " asks", domain.Deny: " objects"}[reply.Verdict]
		reply.Reason = r.Redact(strings.TrimSuffix(strings.TrimSuffix(hook.Name()+word+": "+reply.Reason, ": "), "."))
	case reply.Input != nil:
		turn.Emit(protocol.Judged{ItemID: itemID, By: "hook", Verdict: domain.Allow, Reason: r.Redact(hook.Name() + " changed the input")})
	}
	if reply.Verdict != "" {
		turn.Emit(protocol.Judged{ItemID: itemID, By: "hook", Verdict: reply.Verdict, Reason: reply.Reason})
	}
	if reply.Message != "" {
		turn.Emit(protocol.Warning{Message: r.Redact(reply.Message)})
	}
	if reply.Context != "" {
		reply.Context = r.Redact("From a " + hook.Event + " hook:\n" + reply.Context)
	}
	return reply
}

func (r *Runner) input(turn tools.Turn, hook domain.Hook, fields domain.Object) []byte {
	input := domain.Object{
		"session_id": r.Thread.ID, "turn_id": turn.ID, "transcript_path": r.Transcript(), "cwd": turn.Cwd, "model": turn.Model,
		"hook_event_name": hook.Event, "permission_mode": domain.PermissionMode(turn.Setup),
	}
	if turn.ThreadID != r.Thread.ID {
		input["agent_id"] = turn.ThreadID
	}
	maps.Copy(input, fields)
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // scripts search the raw text for > and &&
	_ = encoder.Encode(input)    // it holds only plain values
	return []byte(text.String())
}

func (r *Runner) hear(ctx context.Context, hook domain.Hook, dir string, input []byte) (domain.Reply, error) {
	exit, err := r.Execute(ctx, hook, dir, input)
	if err != nil {
		return domain.Reply{}, err
	}
	return domain.Read(hook.Event, exit)
}

// detach starts an async hook. It ends with the thread's other processes.
func (r *Runner) detach(hook domain.Hook, dir string, input []byte) error {
	select {
	case r.background <- struct{}{}:
	default:
		return fmt.Errorf("%d async hooks are still running", maxBackground)
	}
	go func() {
		defer func() { <-r.background }()
		reply, err := r.hear(context.Background(), hook, dir, input)
		if err != nil {
			reply.Message = fmt.Sprintf("%s failed: %v", hook.Name(), err)
		}
		if reply.Message != "" {
			r.Host.Emit(protocol.Warning{Message: r.Redact(reply.Message)})
		}
		if reply.Verdict == domain.Deny {
			reply.Context += "\n" + reply.Reason
		}
		if news := strings.TrimSpace(reply.Context); news != "" {
			r.Host.Emit(protocol.Notice{Text: r.Redact("From a " + hook.Event + " hook:\n" + news)})
		}
	}()
	return nil
}

// changing has the checkpoint and the architecture gate treat what follows like a command.
func changing(ctx context.Context, turn tools.Turn, gate tools.Gate) (done func()) {
	if ruling := gate(ctx, turn, tools.Action{Effect: permission.Action{Command: "hook"}}); ruling.AlwaysAsk != "" {
		turn.Emit(protocol.Warning{Message: "While hooks run, " + ruling.AlwaysAsk})
	}
	if turn.Changing == nil {
		return func() {}
	}
	return turn.Changing(ctx, patch.Plan{})
}

// halt ends the turn as an interrupt does.
func (r *Runner) halt(ctx context.Context, turn tools.Turn, reason string) {
	turn.Emit(protocol.Warning{Message: "The turn ends, because " + reason})
	client := r.Connect()
	defer client.Close()
	// It fails only if the turn has ended already.
	_, _ = protocol.Call(ctx, client, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: turn.ThreadID, TurnID: turn.ID})
}
