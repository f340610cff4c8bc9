package protocol

import "slices"

// Mode is a preset of how much the agent may do without asking.
type Mode string

// The modes, from the least authority to the most.
const (
	ModePlan  Mode = "plan"
	ModeBuild Mode = "build"
	ModeEdit  Mode = "edit"
	ModeAuto  Mode = "auto"
	ModeYolo  Mode = "yolo"
)

// Modes lists the modes in that order.
var Modes = []Mode{ModePlan, ModeBuild, ModeEdit, ModeAuto, ModeYolo}

// UnmarshalText refuses an unknown mode.
func (m *Mode) UnmarshalText(text []byte) error { return choose(m, text, "mode", Modes...) }

func choose[T ~string](into *T, text []byte, what string, known ...T) error {
	if *into = T(text); !slices.Contains(known, *into) {
		return Errorf(CodeInvalid, "the %s must be one of %v", what, known)
	}
	return nil
}

// SandboxMode is how tightly a command is confined.
type SandboxMode string

// The levels of confinement.
const (
	SandboxReadOnly       SandboxMode = "read-only"
	SandboxWorkspaceWrite SandboxMode = "workspace-write"
	SandboxFullAccess     SandboxMode = "danger-full-access"
)

// UnmarshalText refuses an unknown level.
func (m *SandboxMode) UnmarshalText(text []byte) error {
	return choose(m, text, "sandbox", SandboxReadOnly, SandboxWorkspaceWrite, SandboxFullAccess)
}

// ApprovalPolicy is when a person is asked.
type ApprovalPolicy string

// The approval policies.
const (
	AskUntrusted ApprovalPolicy = "untrusted"  // before any command that is not known to only read
	AskOnRequest ApprovalPolicy = "on-request" // before what the sandbox does not contain
	AskNever     ApprovalPolicy = "never"      // what would need a question is refused
)

// UnmarshalText refuses an unknown policy.
func (p *ApprovalPolicy) UnmarshalText(text []byte) error {
	return choose(p, text, "approval policy", AskUntrusted, AskOnRequest, AskNever)
}

// Granular switches off kinds of question, under Codex's names. What would have been asked is then
// refused. A switch that is left out is on.
type Granular struct {
	// SandboxApproval covers leaving the sandbox, and running without one.
	SandboxApproval *bool `json:"sandbox_approval,omitempty"`
	// Rules covers the questions of "prompt" rules.
	Rules *bool `json:"rules,omitempty"`
	// RequestPermissions covers connections to hosts.
	RequestPermissions *bool `json:"request_permissions,omitempty"`
	// MCPElicitations covers external tools.
	MCPElicitations *bool `json:"mcp_elicitations,omitempty"`
	// SkillApproval is accepted so that Codex's table loads. A skill's scripts are commands like any other.
	SkillApproval *bool `json:"skill_approval,omitempty"`
}

// Approval is a question that only a person can answer. It shows at most one of a command, changes, a
// host, a text and questions.
type Approval struct {
	ID     string `json:"approvalId"`
	ItemID string `json:"itemId,omitempty"`
	Reason string `json:"reason"`
	// Agent names the subagent that asks.
	Agent string `json:"agent,omitempty"`

	Command string       `json:"command,omitempty"`
	Cwd     string       `json:"cwd,omitempty"`
	Changes []FileUpdate `json:"changes,omitempty"`
	Host    string       `json:"host,omitempty"` // host:port
	// Text is Markdown: a plan, a script, or a tool's name and arguments.
	Text      string     `json:"text,omitempty"`
	Questions []Question `json:"questions,omitempty"`

	// ForSession says that AcceptForSession is offered.
	ForSession bool `json:"forSession,omitempty"`
	// Rules are what AcceptAlways would save. Without any, it is not offered.
	Rules []string `json:"rules,omitempty"`
	// Modes are offered to carry out a plan in. A yes that names none leads to the first.
	Modes []Mode `json:"modes,omitempty"`
}

// Question asks the user for words or a choice.
type Question struct {
	ID       string `json:"id"`
	Header   string `json:"header"`
	Question string `json:"question"`
	// Options are suggestions; any text is a valid answer.
	Options []Option `json:"options,omitempty"`
}

// Option is one suggested answer to a Question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// Answer is the reply to an Approval.
type Answer struct {
	Decision Decision `json:"decision"`
	// Reason is passed on to the model with a refusal.
	Reason string `json:"reason,omitempty"`
	// Answers maps the id of each Question to its answer.
	Answers map[string]string `json:"answers,omitempty"`
	// Mode goes with a yes to an Approval that has Modes.
	Mode Mode `json:"mode,omitempty"`
	// Unattended says that no person saw the question.
	Unattended bool `json:"unattended,omitempty"`
}

// Nobody is the answer where no person can be asked.
var Nobody = Answer{Decision: Decline, Reason: "nobody can be asked in this run", Unattended: true}

// Decision is a person's yes or no.
type Decision string

// The decisions.
const (
	Accept           Decision = "accept"
	AcceptForSession Decision = "acceptForSession" // and the like of it for the rest of this thread
	AcceptAlways     Decision = "acceptAlways"     // and save the approval's rules
	Decline          Decision = "decline"          // the turn goes on
	Cancel           Decision = "cancel"           // the turn ends
)

// Yes reports whether d is one of the three that accept.
func (d Decision) Yes() bool { return d == Accept || d == AcceptForSession || d == AcceptAlways }

// Judged is the evidence of one gate's word on a tool call.
type Judged struct {
	ItemID string `json:"itemId,omitempty"`
	// By is permission, architecture, hook or user.
	By string `json:"by"`
	// Verdict is allow, ask or deny.
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"`
}
