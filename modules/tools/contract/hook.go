package tools

import (
	"context"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
)

// Hook lets the user's own programs speak on a valid call of the model's.
type Hook func(ctx context.Context, turn Turn, moment Moment) Word

// Stage is a place on the road where a Hook speaks.
type Stage int

// The stages.
const (
	Before Stage = iota // before permission
	Asking              // before a person is asked
	After               // after the action has run
)

// Moment is a call at one Stage.
type Moment struct {
	Stage  Stage
	ItemID string
	Call   protocol.ToolCall
	Action Action
	// Changes says that the call may change the workspace. It then runs alone, so a hook may change files too.
	Changes bool
	// Gate is that of the call's thread.
	Gate Gate
	// Result and Took belong to After.
	Result Result
	Took   time.Duration
}

// Word is a Hook's answer. The zero Word changes nothing.
type Word struct {
	// Verdict counts only if Decided. Allow spares only a question whose yes could hold for the whole thread.
	Decided bool
	Verdict permission.Verdict
	Reason  string
	// Call takes the place of the call, and is validated and judged afresh.
	Call *protocol.ToolCall
	// Output takes the place of the result's text.
	Output *string
	// Notes are told to the model with the result.
	Notes []string
}
