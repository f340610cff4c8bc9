// Package schedule is when a stored prompt runs, and that each due run starts once.
package schedule

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
)

// Planner keeps the schedules of one home. Any number of processes may use them at once. An unknown id
// gives CodeNotFound.
type Planner interface {
	// List gives the schedules, the oldest first.
	List() ([]protocol.Schedule, error)
	// Draft checks params, whose Setup is complete, and fixes their time. It stores nothing.
	Draft(params protocol.ScheduleAddParams) (protocol.Schedule, error)
	// Add stores a draft as it is.
	Add(draft protocol.Schedule) error
	// Remove also stops a run in progress.
	Remove(id string) error
	Pause(id string, paused bool) (protocol.Schedule, error)
	// Stop asks the run in progress to end, or gives CodeConflict.
	Stop(id string) error
	// RunDue runs each due schedule that no other runner takes, and gives those with the outcome. The end
	// of ctx interrupts them.
	RunDue(ctx context.Context, connect func() protocol.Client) ([]protocol.Schedule, error)
	// Serve runs schedules as they fall due, until ctx ends. It outlasts faults, and warns of each once.
	Serve(ctx context.Context, connect func() protocol.Client, warn func(error))
}
