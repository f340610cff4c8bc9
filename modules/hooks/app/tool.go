package app

import (
	"context"
	"reflect"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/hooks/domain"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func eventOf(moment tools.Moment) string {
	switch {
	case moment.Stage == tools.Before:
		return domain.PreToolUse
	case moment.Stage == tools.Asking:
		return domain.PermissionRequest
	case moment.Result.Failed:
		return domain.PostToolUseFailure
	}
	return domain.PostToolUse
}

// Tool is the road's tools.Hook. One hook's no holds for the whole call, and a yes counts only if each of
// the call's files has one.
func (r *Runner) Tool(ctx context.Context, turn tools.Turn, moment tools.Moment) (word tools.Word) {
	event := eventOf(moment)
	if len(r.pick(event, nil)) == 0 {
		return word
	}
	views := domain.Views(moment.Call, moment.Action, turn.Cwd, r.Home)
	if command, ok := moment.Result.Item.(protocol.CommandExecution); ok && command.ExitCode == nil {
		// It still runs, so this is only a first look at its output. Its end comes as a moment of its own.
		views = []domain.View{{Name: "write_stdin", Own: "write_stdin", Input: domain.Object{"session_id": command.JobID}}}
		moment.Result.Item = nil
	}
	allowed, covered := make([]bool, len(views)), !moment.Changes
	for i := range views {
		view := &views[i]
		for _, hook := range r.pick(event, func(h domain.Hook) bool { return h.Wants(*view, r.Folder(turn.Cwd), r.Home) }) {
			if !covered && !hook.Async {
				covered = true
				defer changing(ctx, turn, moment.Gate)()
			}
			reply := r.fire(ctx, turn, hook, moment.ItemID, fields(moment, *view))
			if reply.Context != "" && !slices.Contains(word.Notes, reply.Context) {
				word.Notes = append(word.Notes, reply.Context)
			}
			if reply.Input != nil && !reflect.DeepEqual(reply.Input, view.Input) {
				view.Input, view.Updated, allowed[i] = reply.Input, true, false // an earlier yes was to something else
			}
			if reply.Output != nil {
				word.Output, moment.Result.Text, moment.Result.Item = reply.Output, *reply.Output, nil
			}
			if reply.Halt {
				r.halt(ctx, turn, reply.Reason)
			}
			switch {
			case reply.Verdict == domain.Deny && moment.Stage == tools.After:
				word.Notes = append(word.Notes, "The call has run, but "+reply.Reason)
			case reply.Verdict == domain.Deny:
				return refuse(word, reply.Reason)
			case reply.Verdict == domain.Ask:
				word.Decided, word.Verdict, word.Reason = true, permission.Ask, reply.Reason
			case reply.Verdict == domain.Allow:
				allowed[i] = true
			}
		}
	}
	if slices.ContainsFunc(views, func(v domain.View) bool { return v.Updated }) {
		call, err := domain.Rebuild(moment.Call, views)
		if err != nil {
			return refuse(word, "a hook changed the call, but "+err.Error())
		}
		word.Call = &call
	}
	word.Decided = word.Decided || !slices.Contains(allowed, false)
	return word
}

func refuse(word tools.Word, reason string) tools.Word {
	return tools.Word{Decided: true, Verdict: permission.Deny, Reason: reason, Notes: word.Notes}
}

func fields(moment tools.Moment, view domain.View) domain.Object {
	input := domain.Object{"tool_name": view.Name, "tool_input": view.Input, "tool_use_id": moment.Call.ID}
	if moment.Stage == tools.After {
		input["duration_ms"] = moment.Took.Milliseconds()
		domain.Outcome(input, view, moment.Result)
	}
	return input
}
