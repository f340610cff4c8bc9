package app

import (
	"context"
	"errors"

	"github.com/lintel/lintel/contracts/protocol"
)

// The operations in this file work on a thread whether it is open or not.

func (e *engine) list(ctx context.Context, params protocol.ThreadListParams) (protocol.Page[protocol.Thread], error) {
	page, err := e.store.List(ctx, params)
	for i := range page.Data {
		page.Data[i].Phase = e.phase(page.Data[i].ID)
	}
	return page, err
}

func (e *engine) phase(id string) protocol.Phase {
	if t, _ := e.thread(id); t != nil {
		return t.outlet.current()
	}
	return ""
}

func (e *engine) read(_ context.Context, params protocol.ThreadReadParams) (protocol.ThreadResult, error) {
	info, err := e.store.Read(params.ThreadID, params.IncludeTurns)
	info.Phase = e.phase(info.ID)
	return protocol.ThreadResult{Thread: info}, err
}

func (e *engine) turns(_ context.Context, params protocol.ThreadTurnsListParams) (protocol.Page[protocol.Turn], error) {
	return e.store.Turns(params)
}

// amend changes what is stored about a thread.
func (e *engine) amend(id string, change func(*protocol.Thread)) (protocol.ThreadResult, error) {
	defer e.claim(id)()
	if t, _ := e.thread(id); t != nil {
		err := t.amend(change)
		return protocol.ThreadResult{Thread: t.info()}, err
	}
	log, state, err := e.store.Open(id)
	if err != nil {
		return protocol.ThreadResult{}, err
	}
	j := &journal{log: log, state: state}
	err = errors.Join(j.amend(change), log.Sync(), log.Close())
	return protocol.ThreadResult{Thread: j.state.Thread}, err
}

func (e *engine) setName(_ context.Context, params protocol.ThreadNameSetParams) (protocol.Empty, error) {
	_, err := e.amend(params.ThreadID, func(info *protocol.Thread) { info.Name = params.Name })
	return protocol.Empty{}, err
}

func (e *engine) archive(_ context.Context, ref protocol.ThreadRef) (protocol.Empty, error) {
	_, err := e.amend(ref.ThreadID, func(info *protocol.Thread) { info.Archived = true })
	return protocol.Empty{}, err
}

func (e *engine) unarchive(_ context.Context, ref protocol.ThreadRef) (protocol.ThreadResult, error) {
	return e.amend(ref.ThreadID, func(info *protocol.Thread) { info.Archived = false })
}

func (e *engine) delete(_ context.Context, ref protocol.ThreadRef) (protocol.Empty, error) {
	defer e.claim(ref.ThreadID)()
	if t, _ := e.thread(ref.ThreadID); t != nil {
		return protocol.Empty{}, protocol.Errorf(protocol.CodeConflict, "thread %s is open; leave it first", ref.ThreadID)
	}
	return protocol.Empty{}, e.store.Delete(ref.ThreadID)
}
