package domain

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
)

// Path is absolute. It is stored quoted, because JSON would replace bytes that are not UTF-8.
type Path string

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(p)), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(string(text))
	*p = Path(path)
	return err
}

// Step takes one path from one state to another.
type Step struct {
	Path   Path  `json:"path"`
	Before State `json:"before,omitzero"`
	After  State `json:"after,omitzero"`
}

// Line is one addition to a turn's journal.
type Line struct {
	// Began is the turn's start, and Roots are the folders that its snapshots cover.
	Began int64  `json:"began,omitempty"`
	Roots []Path `json:"roots,omitempty"`
	// Found is what commands changed, and Missed what they changed beyond the checkpoint's reach.
	Found  []Step `json:"found,omitempty"`
	Missed []Path `json:"missed,omitempty"`
	// Scanned means that a new snapshot accounts for all that came before.
	Scanned bool `json:"scanned,omitempty"`
	// Planned precedes an edit's writes, and Failed names those that did not happen.
	Planned []Step `json:"planned,omitempty"`
	Failed  []Step `json:"failed,omitempty"`
	// Opened and Closed bound a time in which commands ran.
	Opened int64  `json:"opened,omitempty"`
	Closed int64  `json:"closed,omitempty"`
	Note   string `json:"note,omitempty"`
}

type span struct{ from, to int64 }

// Record is the sum of a journal's lines.
type Record struct {
	Began   int64
	Roots   []Path
	Steps   []Step
	Planned []Step // the steps that are known from edits, not inferred from scans
	Missed  []Path
	Notes   []string
	// Ran says that a command ran which might have changed something.
	Ran bool
	// commands and edited are what has happened since the last snapshot.
	commands []span
	edited   map[string]State
}

// ReadRecord stops at a line that a crash has torn.
func ReadRecord(journal []byte) *Record {
	r := &Record{}
	for text := range bytes.Lines(journal) {
		var line Line
		if json.Unmarshal(text, &line) != nil {
			break
		}
		r.Add(line)
	}
	return r
}

// Add takes in the next line.
func (r *Record) Add(line Line) {
	if line.Began != 0 {
		r.Began, r.Roots = line.Began, line.Roots
	}
	if line.Scanned {
		r.commands = nil
	}
	if line.Scanned || r.edited == nil {
		r.edited = map[string]State{}
	}
	r.Steps = append(append(r.Steps, line.Found...), line.Planned...)
	r.Planned = append(r.Planned, line.Planned...)
	r.Missed = append(r.Missed, line.Missed...)
	for _, step := range line.Planned {
		r.edited[string(step.Path)] = step.After
	}
	for _, step := range line.Failed {
		r.edited[string(step.Path)] = step.Before
		r.Steps, r.Planned = withoutLast(r.Steps, step), withoutLast(r.Planned, step)
	}
	if line.Opened != 0 {
		r.Ran, r.commands = true, append(r.commands, span{line.Opened, math.MaxInt64})
	}
	if line.Closed != 0 && r.Open() {
		r.commands[len(r.commands)-1].to = line.Closed
	}
	if line.Note != "" && !slices.Contains(r.Notes, line.Note) {
		r.Notes = append(r.Notes, line.Note)
	}
}

// Open reports whether commands are running.
func (r *Record) Open() bool {
	return r.Unscanned() && r.commands[len(r.commands)-1].to == math.MaxInt64
}

// Unscanned reports whether commands have run since the last snapshot.
func (r *Record) Unscanned() bool { return len(r.commands) > 0 }

func withoutLast(steps []Step, step Step) []Step {
	for i, s := range slices.Backward(steps) {
		if s == step {
			return slices.Delete(steps, i, i+1)
		}
	}
	return steps
}
