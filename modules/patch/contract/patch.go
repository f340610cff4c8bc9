// Package patch is how text edits find their place and reach the disk whole.
package patch

import (
	"fmt"
	"io/fs"

	"github.com/lintel/lintel/contracts/protocol"
)

// Past these sizes in bytes, planning gives a *Refusal.
const (
	MaxPatchSize = 16 << 20 // a patch, or the old and new text of an Edit
	MaxFileSize  = 64 << 20 // a file, before and after
)

// Each line costs memory, however short it is, so lines have limits too.
const (
	MaxPatchLines = 2_000_000
	MaxFileLines  = 8_000_000 // of a file that is edited
)

// TempPrefix starts the name of each file that Apply keeps beside another for a moment, and that a kill
// can leave behind. The name goes on with 16 hex digits, a word between dots, and the other's name.
const TempPrefix = ".lintel-"

// Engine plans edits in memory and writes plans.
type Engine interface {
	// Plan works out what a patch in the apply_patch format would do, and writes nothing.
	// A patch that is malformed or does not fit the files gives a *Refusal.
	Plan(site Site, patch string) (Plan, error)
	// PlanEdit is Plan for one replacement of text.
	PlanEdit(site Site, edit Edit) (Plan, error)
	// Apply changes every file of the plan, or none. It gives a *Refusal if a file no longer holds
	// what the plan found there.
	Apply(plan Plan) error
	// Describe shows the plan as unified diffs, whose headers name paths from the plan's folder.
	Describe(plan Plan) []protocol.FileUpdate
}

// Site is where a patch is planned.
type Site struct {
	// Dir is the absolute folder that relative paths start from.
	Dir string
	// Guard, if set, sees each Change.Path before the file is read, so that a refusal cannot quote a
	// file that the caller may not read. Its error ends the planning and is returned.
	Guard func(path string) error
}

// Edit replaces text in one file.
type Edit struct {
	Path string
	// Old may be part of a line. If it is empty, the edit creates a file that does not exist yet.
	Old, New string
	// All replaces Old wherever it stands. Otherwise it must stand in exactly one place.
	All bool
}

// Plan is the net effect of a patch: each path stands in it at most once.
type Plan struct {
	Dir     string
	Changes []Change
	// Summary gives what to tell the patch's author once it is applied. It may wait for a check of the
	// result's syntax, which goes on while the plan is judged and written. A plan made elsewhere may lack it.
	Summary func() string
}

// Change takes one path from one state to another. A move is two changes.
type Change struct {
	// Path is absolute, and has links resolved: it is the place that is really written.
	Path string
	// Before and After are nil where no file is.
	Before, After *File
	// MovedFrom is the Path of the change that this file comes from.
	MovedFrom string
}

// File is the whole state of a regular file, or of a link, whose Data is its target.
type File struct {
	Data []byte
	Mode fs.FileMode
}

// IsLink reports whether there is a file and it is a symbolic link.
func (f *File) IsLink() bool { return f != nil && f.Mode&fs.ModeSymlink != 0 }

// Refusal is an edit that cannot be made as written. Its text says how to mend the edit.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// Refuse returns a *Refusal whose reason is formatted as by fmt.Sprintf.
func Refuse(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }
