// Package adapters is the patch engine on the real file system.
package adapters

import (
	"github.com/lintel/lintel/modules/patch/app"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

type engine struct {
	app.Planner
	// write performs each step that changes the disk. Tests put faults here.
	write func(step func() error) error
}

// New returns the engine. It keeps no state, and may be used from several goroutines.
func New() patch.Engine {
	return engine{app.Planner{Disk: disk{}}, func(step func() error) error { return step() }}
}
