// Package app is the engine: threads, their submission queues and their turns.
package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	"github.com/lintel/lintel/modules/agent/domain"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

type engine struct {
	store storage.Store
	equip agent.Equip

	mu      sync.Mutex
	threads map[string]*thread
}

// New makes an engine that holds no thread yet.
func New(store storage.Store, equip agent.Equip) agent.Engine {
	return &engine{store: store, equip: equip, threads: map[string]*thread{}}
}

func (e *engine) Connect() protocol.Client { return &client{engine: e, events: newMailbox()} }

func (e *engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	var errs []error
	for id, t := range e.threads {
		errs = append(errs, t.close())
		delete(e.threads, id)
	}
	return errors.Join(errs...)
}

func (e *engine) thread(id string) (*thread, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if t := e.threads[id]; t != nil {
		return t, nil
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "no thread %q is open", id)
}

func (e *engine) start(ctx context.Context, params protocol.ThreadStartParams) (*thread, error) {
	now := time.Now()
	info := protocol.Thread{ID: newID(), Setup: params.Setup, CreatedAt: now.Unix()}
	kit, err := e.equip(ctx, &info)
	if err != nil {
		return nil, err
	}
	header := storage.Header{
		Thread: info,
		System: domain.System(kit.Prompt(prompt.Situation{Setup: info.Setup, Now: now})),
		Tools:  kit.Tools.Specs(),
	}
	log, state, err := e.store.Create(header)
	if err != nil {
		return nil, errors.Join(err, kit.Close())
	}
	header = state.Header

	t := newThread(header, kit, log)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.threads[info.ID] = t
	return t, nil
}

// newID gives ids that sort by time.
func newID() string { return uuid.Must(uuid.NewV7()).String() }
