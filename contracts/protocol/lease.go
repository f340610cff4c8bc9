package protocol

// Operations of a thread that several clients share.
var (
	// LeaseTake makes this client the owner of a thread's running turn.
	LeaseTake = op[ThreadRef, Lease]("thread/lease/take")
	// ThreadRejoin joins a thread again after a dropped connection. The events that the client missed
	// follow, or a Snapshot if they are gone.
	ThreadRejoin = op[ThreadRejoinParams, Empty]("thread/rejoin")
)

// ThreadRejoinParams says how far a client had come.
type ThreadRejoinParams struct {
	ThreadID string `json:"threadId"`
	// AfterSeq is the Seq of the last event that it got for this thread. With 0, it gets a Snapshot.
	AfterSeq int64 `json:"afterSeq,omitempty"`
	// Unattended and MaxItems are as in Opening.
	Unattended bool `json:"unattended,omitempty"`
	MaxItems   int  `json:"maxItems,omitempty"`
}

// Lease says who owns a running turn. Only its owner can interrupt it, steer it or answer its
// questions; any other client gets CodeConflict until it takes the lease. A lease ends with its turn. A
// turn that has none, or one with an empty Client, belongs to the first client that acts on it.
type Lease struct {
	// Host is the machine that runs the turn.
	Host string `json:"host"`
	// Client and Device are the owner's name and label, as it gave them in Initialize.
	Client string `json:"client"`
	Device string `json:"device"`
	// RunID is the turn's id.
	RunID   string `json:"runId"`
	TraceID string `json:"traceId"`
	// Mine says that the client that gets this may act: it is the owner, or nobody is.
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

// Synced ends the events that restate a thread for a client that joins it. They carry no Seq; this one
// carries that of the last event that the state takes in.
type Synced struct{}

// OutputProgress stands for the output of a CommandExecution under DeliveryReplayable.
type OutputProgress struct {
	ItemID string `json:"itemId"`
	// Bytes counts all the output so far.
	Bytes int `json:"bytes"`
	// LastLine is the end of its last line that is not blank.
	LastLine string `json:"lastLine"`
}

// LinkChanged says that a client's connection to a server has dropped, or is back. It names no thread.
type LinkChanged struct {
	Up     bool   `json:"up"`
	Reason string `json:"reason,omitempty"`
}
