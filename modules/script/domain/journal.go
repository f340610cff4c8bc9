package domain

import (
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	script "github.com/lintel/lintel/modules/script/contract"
)

// Record is one line of a run's journal. One field is set, but in the first, which has Start and Script.
type Record struct {
	Start *Start `json:"start,omitempty"`
	// Script is approved. A later one amends the run.
	Script string `json:"script,omitempty"`
	// Thread begins an attempt.
	Thread string `json:"thread,omitempty"`
	// Fitted says how the steps before it fit an amended script.
	Fitted *Fitted `json:"fitted,omitempty"`
	// Began is written before a step starts, and Finished before the script hears of its end.
	Began    *Step  `json:"began,omitempty"`
	Finished *Step  `json:"finished,omitempty"`
	Phase    string `json:"phase,omitempty"`
	End      *End   `json:"end,omitempty"`
}

// Format is that of the journals that this version writes and reads.
const Format = 1

// Start is what never changes about a run.
type Start struct {
	Format int           `json:"format"`
	Name   string        `json:"name,omitempty"`
	Cwd    string        `json:"cwd"`
	Args   protocol.JSON `json:"args,omitempty"`
	At     int64         `json:"at"`
}

// Step is a request of the script's, and its reply once it has finished.
type Step struct {
	// Key is the same for equal requests.
	Key   string `json:"key"`
	Title string `json:"title"`
	script.Reply
}

// Fitted lists, by their places in History.Finished, the steps that no longer count.
type Fitted struct {
	Dropped []int `json:"dropped,omitempty"`
}

// End is how an attempt ended.
type End struct {
	Status protocol.WorkflowStatus `json:"status"`
	Result protocol.JSON           `json:"result,omitempty"`
	Error  string                  `json:"error,omitempty"`
}

// History is what a journal says. It never says that the run is running: only the journal's lock can.
type History struct {
	Run    protocol.WorkflowRun
	Script string
	Args   protocol.JSON
	// Finished are in the order in which the script heard of them.
	Finished []Step
	// Cut counts, by key, the steps that began and never finished.
	Cut map[string]int
	// Amended says that Finished come from an earlier script.
	Amended bool
}

// NewStep describes a request.
func NewStep(request script.Request) Step {
	return Step{
		Key:   Digest(request.Op + "\x00" + request.Name + "\x00" + string(request.Data)),
		Title: Line(request.Op + " " + request.Name), Reply: script.Reply{ID: request.ID},
	}
}

// Apply takes the next record.
func (h *History) Apply(record Record) {
	switch {
	case record.Start != nil:
		start := record.Start
		h.Run.Name, h.Run.Cwd, h.Run.StartedAt, h.Run.Status = start.Name, start.Cwd, start.At, protocol.WorkflowStopped
		h.Script, h.Args, h.Cut = record.Script, start.Args, map[string]int{}
	case record.Script != "":
		h.Script, h.Amended = record.Script, true
	case record.Thread != "":
		// The failures that ended the last attempt are tried again. Earlier ones were caught, and replay.
		for n := len(h.Finished); h.Run.Status == protocol.WorkflowFailed && n > 0 && h.Finished[n-1].Error != ""; n-- {
			h.Finished = h.Finished[:n-1]
		}
		h.Run.ThreadID, h.Run.Status, h.Run.Result, h.Run.Error = record.Thread, protocol.WorkflowStopped, nil, ""
	case record.Fitted != nil:
		var kept []Step
		for i, step := range h.Finished {
			if _, dropped := slices.BinarySearch(record.Fitted.Dropped, i); !dropped {
				kept = append(kept, step)
			}
		}
		h.Finished, h.Amended = kept, false
	case record.Began != nil:
		h.Cut[record.Began.Key]++
	case record.Finished != nil:
		h.Cut[record.Finished.Key]--
		h.Finished = append(h.Finished, *record.Finished)
	case record.Phase != "":
		h.Run.Phase = record.Phase
	case record.End != nil:
		h.Run.Status, h.Run.Result, h.Run.Error = record.End.Status, record.End.Result, record.End.Error
	}
	h.Run.Steps = len(h.Finished)
}
