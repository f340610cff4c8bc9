package protocol

// Operations on the commands that an open thread has left running.
var (
	JobList    = op[ThreadRef, Page[Job]]("job/list")
	JobStop    = op[JobStopParams, Empty]("job/stop")
	JobForward = op[JobForwardParams, Forward]("job/forward")
)

// Job is a command of which some process still runs.
type Job struct {
	ID      int    `json:"id"`
	Command string `json:"command"`
	// Ports are the TCP ports on which it listens.
	Ports []int `json:"ports,omitempty"`
	// Output is the end of what it printed while its shell ran. Only JobList gives it.
	Output string `json:"output,omitempty"`
}

// JobsChanged lists a thread's jobs whenever one goes into the background or ends.
type JobsChanged struct {
	Jobs []Job `json:"jobs"`
}

// JobStopParams ends a job with all its processes.
type JobStopParams struct {
	ThreadID string `json:"threadId"`
	JobID    int    `json:"jobId"`
}

// JobForwardParams opens a port of the sandbox to the user's own programs.
type JobForwardParams struct {
	ThreadID string `json:"threadId"`
	Port     int    `json:"port"`
}

// Forward is where a forwarded port can be reached.
type Forward struct {
	Address string `json:"address"` // on 127.0.0.1
}
