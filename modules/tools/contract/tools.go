// Package tools is what a tool is, and the one road that every call takes:
// validate, hook, permission, architecture gate, question, run.
package tools

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
)

// Box holds one thread's tools.
type Box interface {
	// Specs lists the direct tools for the model, always in the same order.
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
	// Unattended says that nobody can be asked.
	Unattended bool
	// Changing is called just before an action that may change files: with its plan, or with an empty one
	// for a command that is not known to only read. It waits for the turn's checkpoint. Call done once
	// the action has returned.
	Changing func(ctx context.Context, plan patch.Plan) (done func())
	// User says that the call is the user's own, typed as a command: no permission is needed, and it is
	// not confined.
	User bool
}

// Tool is one thing that the model can call. Make it with Define, then set its traits.
type Tool struct {
	protocol.ToolSpec
	Traits
	// Prepare works out what a call would do, and does none of it. Its arguments are valid under the
	// schema. Its error goes to the model, so it says how to recover.
	Prepare func(ctx context.Context, turn Turn, arguments json.RawMessage) (Action, error)
}

// Traits are what a tool declares of all its calls. The zero Traits are the cautious ones.
type Traits struct {
	Exposure Exposure
	// ReadOnly says that it changes nothing, so it waits for no checkpoint and skips the architecture gate.
	ReadOnly bool
	// Destructive says that what it does cannot be undone: it runs alone, and a yes holds for one call.
	Destructive bool
	// Parallel says that it may be prepared and run beside its neighbours in a batch. A call that may
	// change the Workspace runs alone all the same.
	Parallel bool
	Scope    Scope
	Heirs    Heirs
	// Timeout ends the context of Action.Run. Without one, only an interrupt does.
	Timeout time.Duration
	// MaxOutput lowers the box's limit on the bytes of Result.Text.
	MaxOutput int
}

// Exposure is how the model gets at a tool.
type Exposure int

// The kinds of Exposure.
const (
	Direct   Exposure = iota // in every request
	Deferred                 // found by tool_search
	CodeOnly                 // found and called only through Grant.Call
	Hidden                   // never listed or found, but a call by its name works
)

// Scope is how far a tool's effects go.
type Scope int

// The scopes. Only a change in the Workspace waits for the turn's checkpoint.
const (
	Workspace Scope = iota // files and processes of this machine
	Thread                 // the conversation alone
	Network                // other machines
)

// Heirs says which subagents get a tool.
type Heirs int

// The kinds of Heirs. For the first two, a subagent's role must allow the tool too.
const (
	Writers  Heirs = iota // those that may write, and all if the tool is ReadOnly
	Readers               // also those that only read: it changes nothing that permission does not judge
	Everyone              // whatever their role
	Nobody                // it changes the mode, or leaves work for later
)

// Source holds tools that are not known when a thread starts. None of them is Direct: that counts as
// Deferred. A name that another tool has already is left out.
type Source struct {
	// Hint says in a few words what a search can find here. It is fixed for the thread.
	Hint string
	// Prefix starts the name of each of its tools, so that a call waits for no other source.
	Prefix string
	// List is called for each search and each call that needs it, and may wait.
	List func(ctx context.Context) ([]Tool, error)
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
	// Escalable says that a command which asks to leave the sandbox would not be refused out of hand.
	Escalable bool
	// Moment is the call as hooks know it, for an action that goes on after Run. It is nil where they have no say.
	Moment *Moment
	// Limit is the most bytes of Result.Text that the caller gets. The middle of a longer text is left out.
	Limit int
	// Nested says that a program gets the result, and would take a part of a file for the whole.
	Nested bool
	// Call takes a nested call along the whole road, and shows it as an item of its own. It is safe for
	// concurrent use: calls that may not run side by side take turns. It works after Run has returned too.
	Call func(ctx context.Context, turn Turn, call protocol.ToolCall) Result
	// Callable lists the tools that Call takes, but for hidden ones and those of a Source. Do not change it.
	Callable []protocol.ToolSpec
}

// Result is what an action came to.
type Result struct {
	Text   string
	Failed bool
	// Topic, Images and Paths become those of the protocol.Message.
	Topic  string
	Images []protocol.Image
	Paths  []string
	// Value is the result as JSON, for a nested call. Without it, the caller uses Text.
	Value json.RawMessage
	// Notes are the hooks' words on a nested call, which its caller must pass on to the model.
	Notes []string
	// Summary is the result in one line, for a person. By default it is the first line of Text.
	Summary string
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
