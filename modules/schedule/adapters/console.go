package adapters

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/schedule/app"
)

// Console is the commands on schedules.
type Console struct {
	Client protocol.Client
	// Out takes the result, and Hints what else a person should know.
	Out, Hints io.Writer
	JSON       bool
}

func (c Console) show(list ...protocol.Schedule) error {
	if c.JSON {
		return json.NewEncoder(c.Out).Encode(protocol.Page[protocol.Schedule]{Data: list})
	}
	_, err := io.WriteString(c.Out, app.Describe(list...))
	return err
}

// List prints the schedules of every folder.
func (c Console) List(ctx context.Context) error {
	page, err := protocol.Call(ctx, c.Client, protocol.ScheduleList, protocol.Empty{})
	if err != nil {
		return err
	}
	if len(page.Data) == 0 {
		fmt.Fprintln(c.Hints, "There are no schedules.")
	}
	return c.show(page.Data...)
}

// Add prints the new schedule.
func (c Console) Add(ctx context.Context, params protocol.ScheduleAddParams) error {
	added, err := protocol.Call(ctx, c.Client, protocol.ScheduleAdd, params)
	if err != nil {
		return err
	}
	defer fmt.Fprintln(c.Hints, app.NeedsRunner)
	return c.show(added)
}

// Pause prints the schedule as it then stands.
func (c Console) Pause(ctx context.Context, id string, paused bool) error {
	changed, err := protocol.Call(ctx, c.Client, protocol.SchedulePause, protocol.SchedulePauseParams{ScheduleID: id, Paused: paused})
	if err != nil {
		return err
	}
	return c.show(changed)
}

// RunDue prints what ran, and so nothing for most calls of a timer. It fails if a run did not complete.
func (c Console) RunDue(ctx context.Context) error {
	ran, err := protocol.Call(ctx, c.Client, protocol.ScheduleRunDue, protocol.Empty{})
	if err != nil {
		return err
	}
	if err := c.show(ran.Data...); err != nil {
		return err
	}
	if i := slices.IndexFunc(ran.Data, func(s protocol.Schedule) bool { return s.LastRun.Status != protocol.TurnDone }); i >= 0 {
		return fmt.Errorf("the run of schedule %s did not complete", ran.Data[i].ID)
	}
	return nil
}
