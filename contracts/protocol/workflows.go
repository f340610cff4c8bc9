package protocol

// Operations on workflows: scripts that ask agents and run commands, and that can be resumed.
var (
	// WorkflowList lists the saved workflows that can run in a folder, by name.
	WorkflowList = op[Place, Page[Workflow]]("workflow/list")
	// WorkflowRunList lists a folder's runs, the newest first.
	WorkflowRunList = op[Place, Page[WorkflowRun]]("workflow/run/list")
	// WorkflowStart starts a turn of an idle thread that only runs a workflow. A script that the user has
	// not yet approved comes as an ApprovalRequested first.
	WorkflowStart = op[WorkflowStartParams, TurnResult]("workflow/run/start")
	// WorkflowStop stops a run, in whichever process it is, and waits for that. It can be resumed.
	WorkflowStop = op[WorkflowRunRef, WorkflowRun]("workflow/run/stop")
)

// Workflow is a saved script.
type Workflow struct {
	Name string `json:"name"`
	// Description is the comment on its first line.
	Description string `json:"description,omitempty"`
	// Origin is user or project.
	Origin string `json:"origin"`
	Script string `json:"script"`
}

// WorkflowStartParams names what to run: a saved workflow, a script, or a run to resume. A Name or a Script
// beside a RunID amends that run.
type WorkflowStartParams struct {
	ThreadID string `json:"threadId"`
	Name     string `json:"name,omitempty"`
	Script   string `json:"script,omitempty"`
	RunID    string `json:"runId,omitempty"`
	// Args is the script's args. A resumed run keeps its own.
	Args JSON `json:"args,omitempty"`
}

// WorkflowRunRef names a run.
type WorkflowRunRef struct {
	RunID string `json:"runId"`
}

// WorkflowRun is one run of a script, over all its resumptions.
type WorkflowRun struct {
	ID string `json:"id"`
	// Name is empty for a script that was not saved.
	Name string `json:"name,omitempty"`
	Cwd  string `json:"cwd"`
	// ThreadID is the thread in which it last ran.
	ThreadID string         `json:"threadId"`
	Status   WorkflowStatus `json:"status"`
	// Phase is the last one that the script reported.
	Phase string `json:"phase,omitempty"`
	// Steps counts the steps that have finished.
	Steps int `json:"steps"`
	// Result is what a completed script returned, and Error is why another one ended.
	Result    JSON   `json:"result,omitempty"`
	Error     string `json:"error,omitempty"`
	StartedAt int64  `json:"startedAt"` // Unix seconds
}

// WorkflowStatus says whether a run goes on, or how it ended. Any but a completed one can be resumed.
type WorkflowStatus string

// The statuses of a run.
const (
	WorkflowRunning   WorkflowStatus = "running"
	WorkflowCompleted WorkflowStatus = "completed"
	WorkflowFailed    WorkflowStatus = "failed"
	WorkflowStopped   WorkflowStatus = "stopped" // by the user, or because its process died
)

// WorkflowChanged carries a run of this thread that has started, entered a phase, printed, finished a step
// or ended.
type WorkflowChanged struct {
	Run WorkflowRun `json:"run"`
	// Printed is what the script has just printed.
	Printed string `json:"printed,omitempty"`
}
