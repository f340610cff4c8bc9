package protocol

// LeaseTake makes this client the owner of a thread's running turn.
var LeaseTake = op[ThreadRef, Lease]("thread/lease/take")

// Lease says who owns a running turn. Only its owner can interrupt it, steer it or answer its
// questions; any other client gets CodeConflict until it takes the lease.
type Lease struct {
	Host    string `json:"host"`
	Client  string `json:"client"`
	Device  string `json:"device"`
	RunID   string `json:"runId"`
	TraceID string `json:"traceId"`
	// Mine says that the client that gets this is the owner.
	Mine bool `json:"mine"`
}

// LeaseChanged says who owns the running turn from now on.
type LeaseChanged struct {
	Lease Lease `json:"lease"`
}

// Snapshot replaces all that a client knows of a thread, when the events that it missed are gone. The
// last turn holds the open items as far as they have come.
type Snapshot struct {
	Thread Thread `json:"thread"`
}

// LinkChanged says that a client's connection to a server has dropped, or is back. It names no thread.
type LinkChanged struct {
	Up     bool   `json:"up"`
	Reason string `json:"reason,omitempty"`
}
