package adapters

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// commandValue is what a script gets from exec_command and write_stdin.
type commandValue struct {
	Output    string `json:"output"`
	ExitCode  *int   `json:"exit_code,omitempty"`
	SessionID int    `json:"session_id,omitempty"`
}

type report struct {
	tools.Result
	commandValue
	stopped string // why it did not end by itself
}

// report tells how the session stands, with its unread output. The caller holds its attention.
func (s *session) report(ctx context.Context, limit int) (r report) {
	select {
	case <-s.exited:
		s.told, r.ExitCode, r.Failed = true, &s.code, !s.stopped && (s.code != 0 || s.cause != nil)
		r.Text = fmt.Sprintf("Exit code %d", s.code)
		switch {
		case s.stopped:
			r.Text = "Stopped, with all that it started"
		case s.cause != nil:
			r.stopped = s.cause.Error()
			r.Text = "Stopped part-way: " + r.stopped
		case s.left:
			r.SessionID = s.ID
			r.Text += fmt.Sprintf("; what it started runs on with session ID %d, and its output is not kept", s.ID)
		}
	default:
		r.SessionID = s.ID
		r.Text = fmt.Sprintf("Still running with session ID %d; you will be told when it ends", s.ID)
	}
	r.Output = s.output.take(limit - framing)
	var word tools.Word
	if r.ExitCode != nil && s.review != nil {
		word = s.review(ctx, tools.Result{
			Text: r.Text + "\n" + r.Output, Failed: s.code != 0 || s.cause != nil,
			Item: protocol.CommandExecution{Command: s.effect.Command, AggregatedOutput: r.Output, ExitCode: r.ExitCode},
		})
		s.review = nil
	}
	if word.Output != nil {
		r.Output = *word.Output
	}
	r.Text = strings.Join(append([]string{r.Text + "\n" + r.Output}, word.Notes...), "\n\n")
	r.Value, _ = json.Marshal(r.commandValue) // strings and numbers always encode
	return r
}

// reviewer gives a session's review. The call's turn may be over by then, so the hooks get the thread's own.
func (all *Sessions) reviewer(turn tools.Turn, call *tools.Moment, began time.Time) func(context.Context, tools.Result) tools.Word {
	if call == nil {
		return nil
	}
	return func(ctx context.Context, end tools.Result) tools.Word {
		host, moment := all.host, *call
		host.ID, host.Setup = turn.ID, turn.Setup
		moment.Result, moment.Took, moment.Changes = end, time.Since(began), false
		return all.hook(ctx, host, moment)
	}
}
