package protocol

// Operations on schedules. They belong to Lintel's home, not to a thread, and every process sees the same.
var (
	// ScheduleList gives all schedules, the oldest first.
	ScheduleList = op[Empty, Page[Schedule]]("schedule/list")
	// ScheduleAdd asks nobody: its parameters are the user's own word. What their Setup leaves out comes from
	// the folder's settings as they are now.
	ScheduleAdd = op[ScheduleAddParams, Schedule]("schedule/add")
	// ScheduleRemove also stops a run in progress. The threads of its runs stay.
	ScheduleRemove = op[ScheduleRef, Empty]("schedule/remove")
	// SchedulePause pauses a schedule or lets it go on. A run in progress goes on to its end.
	SchedulePause = op[SchedulePauseParams, Schedule]("schedule/pause")
	// ScheduleStop asks the run in progress to end, whichever process has it. Without one, it gives CodeConflict.
	ScheduleStop = op[ScheduleRef, Empty]("schedule/stop")
	// ScheduleRunDue runs what is due and that no other runner takes, waits for it, and gives those schedules.
	ScheduleRunDue = op[Empty, Page[Schedule]]("schedule/runDue")
)

// ScheduleAddParams is a prompt, its time and its authority.
type ScheduleAddParams struct {
	Prompt string `json:"prompt"`
	ScheduleTime
	// Setup is the folder, the model and all the authority of each run. Nobody is asked during one.
	Setup
}

// ScheduleTime says when a prompt runs. It takes Cron, At or Window; or Cron with Window, to hold each run
// back until the window is open.
type ScheduleTime struct {
	// Cron has five fields, or is a word such as @daily.
	Cron string `json:"cron,omitempty"`
	// At is one moment: 2030-01-31 09:00, RFC 3339, a time of day, a delay such as 90m, or now.
	At string `json:"at,omitempty"`
	// Window is the off-peak hours, such as 22:00-06:00. Alone, it runs the prompt once, when they next come.
	Window string `json:"window,omitempty"`
	// Zone is an IANA time zone. By default it is the machine's.
	Zone string `json:"zone,omitempty"`
}

// Schedule is a prompt that runs unattended, each time in a new thread.
type Schedule struct {
	ID string `json:"id"`
	ScheduleAddParams
	// ThreadID is the thread that made it, if one did.
	ThreadID  string `json:"threadId,omitempty"`
	CreatedAt int64  `json:"createdAt"` // Unix seconds
	Paused    bool   `json:"paused,omitempty"`
	// NextAt is when it is due, in Unix seconds. It is left out once there is no further run.
	NextAt  int64        `json:"nextAt,omitempty"`
	LastRun *ScheduleRun `json:"lastRun,omitempty"`
}

// ScheduleRun is one run of a Schedule.
type ScheduleRun struct {
	// ThreadID is empty until the thread has started, and if it could not.
	ThreadID  string `json:"threadId,omitempty"`
	StartedAt int64  `json:"startedAt"` // Unix seconds
	// Status is interrupted for a run that was stopped, or whose process was killed.
	Status TurnStatus `json:"status"`
	// Reason says why it did not complete.
	Reason string `json:"reason,omitempty"`
}

// ScheduleRef names a schedule.
type ScheduleRef struct {
	ScheduleID string `json:"scheduleId"`
}

// SchedulePauseParams pauses a schedule, or with Paused false lets it go on.
type SchedulePauseParams struct {
	ScheduleID string `json:"scheduleId"`
	Paused     bool   `json:"paused"`
}
