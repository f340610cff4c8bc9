package app

import (
	"context"
	"errors"

	"github.com/lintel/lintel/contracts/protocol"
	schedule "github.com/lintel/lintel/modules/schedule/contract"
)

// Office performs the protocol's operations on schedules.
type Office struct {
	// Open is called for each operation.
	Open func() (schedule.Planner, error)
	// Complete checks a setup, and fills it from its folder's settings.
	Complete func(context.Context, protocol.Setup) (protocol.Setup, error)
	// Engine starts one for the runs of ScheduleRunDue.
	Engine func() (connect func() protocol.Client, stop func() error, err error)
}

func handle[P, R any](o Office, op protocol.Op[P, R], perform func(context.Context, schedule.Planner, P) (R, error)) protocol.Handler {
	return protocol.Handle(op, func(ctx context.Context, params P) (result R, err error) {
		planner, err := o.Open()
		if err != nil {
			return result, err
		}
		return perform(ctx, planner, params)
	})
}

type page = protocol.Page[protocol.Schedule]

// Handlers does no I/O.
func (o Office) Handlers() []protocol.Handler {
	return []protocol.Handler{
		handle(o, protocol.ScheduleAdd, o.add),
		handle(o, protocol.ScheduleRunDue, o.runDue),
		handle(o, protocol.ScheduleList, func(_ context.Context, p schedule.Planner, _ protocol.Empty) (page, error) {
			list, err := p.List()
			return page{Data: list}, err
		}),
		handle(o, protocol.SchedulePause, func(_ context.Context, p schedule.Planner, params protocol.SchedulePauseParams) (protocol.Schedule, error) {
			return p.Pause(params.ScheduleID, params.Paused)
		}),
		handle(o, protocol.ScheduleRemove, func(_ context.Context, p schedule.Planner, ref protocol.ScheduleRef) (protocol.Empty, error) {
			return protocol.Empty{}, p.Remove(ref.ScheduleID)
		}),
		handle(o, protocol.ScheduleStop, func(_ context.Context, p schedule.Planner, ref protocol.ScheduleRef) (protocol.Empty, error) {
			return protocol.Empty{}, p.Stop(ref.ScheduleID)
		}),
	}
}

func (o Office) add(ctx context.Context, p schedule.Planner, params protocol.ScheduleAddParams) (draft protocol.Schedule, err error) {
	if params.Setup, err = o.Complete(ctx, params.Setup); err != nil {
		return draft, err
	}
	if draft, err = p.Draft(params); err != nil {
		return draft, err
	}
	return draft, p.Add(draft)
}

func (o Office) runDue(ctx context.Context, p schedule.Planner, _ protocol.Empty) (page, error) {
	connect, stop, err := o.Engine()
	if err != nil {
		return page{}, err
	}
	ran, err := p.RunDue(ctx, connect)
	return page{Data: ran}, errors.Join(err, stop())
}
