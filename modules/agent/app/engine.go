// Package app is the engine: threads, their submission queues and their turns.
package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	"github.com/lintel/lintel/modules/agent/domain"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// engine opens and closes threads.
type engine struct {
	store     storage.Store
	equip     agent.Equip
	loadImage agent.LoadImage
	handlers  []protocol.Handler

	mu      sync.Mutex
	closed  bool
	threads map[string]*thread
	claims  map[string]chan struct{}
}

// New makes an engine that holds no thread yet. The handlers perform the operations that concern none.
func New(store storage.Store, equip agent.Equip, loadImage agent.LoadImage, handlers ...protocol.Handler) agent.Engine {
	return &engine{store: store, equip: equip, loadImage: loadImage, handlers: handlers, threads: map[string]*thread{}, claims: map[string]chan struct{}{}}
}

func (e *engine) Connect() protocol.Client { return newClient(e) }

func (e *engine) Close() error {
	e.mu.Lock()
	e.closed = true
	ids := slices.Concat(slices.Collect(maps.Keys(e.threads)), slices.Collect(maps.Keys(e.claims)))
	e.mu.Unlock()
	errs := make([]error, len(ids))
	var closing sync.WaitGroup
	for i, id := range ids {
		closing.Go(func() { errs[i] = e.closeIf(id, func(*thread) bool { return true }) })
	}
	closing.Wait()
	return errors.Join(errs...)
}

// claim keeps everyone else from opening or closing a thread until the returned function is called.
func (e *engine) claim(id string) (release func()) {
	mine := make(chan struct{})
	for {
		e.mu.Lock()
		other := e.claims[id]
		if other == nil {
			e.claims[id] = mine
			e.mu.Unlock()
			return func() {
				e.mu.Lock()
				defer e.mu.Unlock()
				delete(e.claims, id)
				close(mine)
			}
		}
		e.mu.Unlock()
		<-other
	}
}

func (e *engine) thread(id string) (*thread, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if t := e.threads[id]; t != nil {
		return t, nil
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "no thread %q is open", id)
}

func (e *engine) admit(id string, t *thread) error {
	e.mu.Lock()
	closed := e.closed
	if !closed {
		e.threads[id] = t
	}
	e.mu.Unlock()
	if closed {
		return errors.Join(protocol.Errorf(protocol.CodeConflict, "the engine is shutting down"), t.close())
	}
	return nil
}

func (e *engine) closeIf(id string, should func(*thread) bool) error {
	defer e.claim(id)()
	t, _ := e.thread(id)
	if t == nil || !should(t) {
		return nil
	}
	e.mu.Lock()
	delete(e.threads, id)
	e.mu.Unlock()
	return t.close()
}

// release closes a thread that has neither a client nor a turn.
func (e *engine) release(id string) error { return e.closeIf(id, (*thread).abandoned) }

func (e *engine) start(ctx context.Context, params protocol.ThreadStartParams, join func(*thread)) (*thread, error) {
	now := time.Now()
	info := protocol.Thread{ID: newID(), Setup: params.Setup, AddDirs: params.AddDirs, Ephemeral: params.Ephemeral, CreatedAt: now.Unix(), UpdatedAt: now.Unix()}
	domain.Descend(&info, params.Descent)
	defer e.claim(info.ID)()
	t, err := e.newThread(&info, params.Opening)
	if err != nil {
		return nil, err
	}
	gear, err := t.workshop.gear(ctx, &info)
	if err != nil {
		return nil, err
	}
	system := domain.System(gear.sections(prompt.Situation{Setup: info.Setup}))
	log, state, err := e.store.Create(storage.Header{Thread: info, System: system, Tools: gear.Tools.Specs()})
	if err != nil {
		return nil, errors.Join(err, t.workshop.close())
	}
	t.open(log, state)
	join(t)
	return t, e.admit(info.ID, t)
}

// resume takes a descent if the thread is a fork that has just been made.
func (e *engine) resume(ctx context.Context, id string, opening protocol.Opening, descent *protocol.Descent, join func(*thread)) (*thread, error) {
	defer e.claim(id)()
	t, _ := e.thread(id)
	if t != nil {
		if err := t.change(ctx, opening.Setup); err != nil {
			return nil, err
		}
		join(t)
		return t, nil
	}

	log, state, err := e.store.Open(id)
	if err != nil {
		return nil, err
	}
	state = measured(state)
	info := state.Thread
	info.Setup = protocol.Amend(info.Setup, opening.Setup)
	if opening.KeepDirs {
		info.AddDirs = slices.Concat(info.AddDirs, opening.AddDirs)
	} else if opening.AddDirs != nil {
		info.AddDirs = opening.AddDirs
	}
	unanswered := domain.Crashed
	if descent != nil {
		if domain.Descend(&info, *descent); info.Agent != nil {
			unanswered = domain.Forked
		}
	}
	var gear gear
	if t, err = e.newThread(&info, opening); err == nil {
		gear, err = t.workshop.gear(ctx, &info)
	}
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	// An open thread has had these settings, so its fork keeps what was chosen over them.
	if original, _ := e.thread(info.ForkedFromID); descent == nil || original == nil {
		info.Setup = domain.Restricted(info.Setup, gear.Usual, opening.Setup)
	}
	t.open(log, state)
	err = errors.Join(t.journal.mend(state.Unfinished, unanswered), t.journal.amend(func(stored *protocol.Thread) { *stored = info }))
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	join(t)
	return t, e.admit(info.ID, t)
}

// newID gives ids that sort by time.
func newID() string { return uuid.Must(uuid.NewV7()).String() }
