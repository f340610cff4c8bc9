// Package tools is what a tool is, and the one road that every call takes:
// validate, permission, architecture gate, run.
package tools

import (
	"context"
	"encoding/json"
	"iter"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
)

// Box holds one thread's tools.
type Box interface {
	// Specs lists the tools for the model, always in the same order.
	Specs() []protocol.ToolSpec
	// Run yields exactly one result for each call, in the calls' order, also after ctx has ended.
	Run(ctx context.Context, turn Turn, calls []protocol.ToolCall) iter.Seq[*protocol.Message]
}

// Turn is what a call may know of the turn that it is part of, and its way up to the user.
// What outlives a turn, such as a background command, uses the thread's own Turn, which has no ID.
type Turn struct {
	ID, ThreadID, TraceID string
	protocol.Setup
	// Emit publishes an event. It is safe for concurrent use.
	Emit func(protocol.EventBody)
	// Ask waits for a person. Where nobody can be asked, it declines and says so.
	Ask func(context.Context, protocol.Approval) protocol.Answer
	// Changing is called just before an action that may change files: with its plan, or with an empty one
	// for a command that is not known to only read. It waits for the turn's checkpoint. Call done once
	// the action has returned.
	Changing func(ctx context.Context, plan patch.Plan) (done func())
	// User says that the call is the user's own, typed as a command: no permission is needed, and it is
	// not confined.
	User bool
}

// Tool is one thing that the model can call. Make it with Define.
type Tool struct {
	protocol.ToolSpec
	// Prepare works out what a call would do, and does none of it. Its arguments are valid under the
	// schema. Its error goes to the model, so it says how to recover.
	Prepare func(ctx context.Context, turn Turn, arguments json.RawMessage) (Action, error)
}

// Action is a prepared call: what the gates judge, and what runs if they agree.
type Action struct {
	// Item shows the call. If it is nil, the call is shown as a protocol.ToolUse.
	Item   protocol.ItemBody
	Effect permission.Action
	// Plan holds the edits that Run would write.
	Plan patch.Plan
	Run  func(ctx context.Context, grant Grant) (Result, error)
}

// Grant is the leave to run one action.
type Grant struct {
	ItemID  string
	Sandbox protocol.SandboxMode
}

// Result is what an action came to.
type Result struct {
	Text   string
	Failed bool
	// Item replaces the action's item if it is not nil.
	Item protocol.ItemBody
}

// Gate judges an action that permission has not denied, before a person is asked and before it runs.
type Gate func(ctx context.Context, turn Turn, action Action) Ruling

// Ruling is a Gate's answer. The zero Ruling lets the action pass.
type Ruling struct {
	// Violations refuse the action, whatever a person would say.
	Violations []protocol.Violation
	// AlwaysAsk is the reason for a question that no mode or rule can spare.
	AlwaysAsk string
	// Done is called after the action has run without an error.
	Done func()
}
