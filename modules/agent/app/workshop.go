package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	"github.com/lintel/lintel/modules/agent/domain"
	model "github.com/lintel/lintel/modules/model/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
)

// workshop holds the kit of each folder that a thread has worked in, and each model that it has used.
type workshop struct {
	equip func(context.Context, *protocol.Thread) (agent.Kit, error)

	mu     sync.Mutex
	kits   map[string]agent.Kit
	models map[string]model.Model
}

// gear is all that one setup stands for. Its Model is the one that Setup names.
type gear struct {
	agent.Kit
	Setup protocol.Setup
}

func (g gear) sections(situation prompt.Situation) []prompt.Section {
	situation.Now, situation.ContextWindow = time.Now(), g.Model.Info().ContextWindow
	return g.Prompt(situation)
}

// gear completes the description of a thread that is being opened.
func (w *workshop) gear(ctx context.Context, info *protocol.Thread) (gear, error) {
	if err := domain.CheckSetup(info.Setup); err != nil {
		return gear{}, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	kit, ok := w.kits[info.Cwd]
	if !ok {
		fresh, err := w.equip(ctx, info)
		if err != nil {
			return gear{}, err
		}
		w.keep(fresh.Model)
		// The folder may be a known one under another name.
		if kit, ok = w.kits[info.Cwd]; !ok {
			kit, w.kits[info.Cwd] = fresh, fresh
		} else if err := fresh.Close(); err != nil {
			return gear{}, err
		}
	}
	if kit.Model = w.models[info.Model]; kit.Model == nil {
		opened, err := kit.Models(ctx, info.Model)
		if err != nil {
			return gear{}, err
		}
		kit.Model = w.keep(opened)
		info.Model = kit.Model.Info().Name
	}
	return gear{kit, info.Setup}, nil
}

// vacate stops the jobs of the folders other than these, which nobody could list or stop any more.
func (w *workshop) vacate(dirs ...string) {
	w.mu.Lock()
	kits := maps.Clone(w.kits)
	w.mu.Unlock()
	for dir, kit := range kits {
		if slices.Contains(dirs, dir) {
			continue
		}
		var jobs protocol.Page[protocol.Job]
		_ = perform(context.Background(), kit.Handlers, protocol.JobList.Method, protocol.ThreadRef{}, &jobs) // then there are none
		for _, job := range jobs.Data {
			_ = perform(context.Background(), kit.Handlers, protocol.JobStop.Method, protocol.JobStopParams{JobID: job.ID}, new(protocol.Empty)) // it may just have ended
		}
	}
}

// keep returns the thread's one model of that name.
func (w *workshop) keep(m model.Model) model.Model {
	name := m.Info().Name
	if w.models[name] == nil {
		w.models[name] = m
	} else {
		m.Close()
	}
	return w.models[name]
}

func (w *workshop) close() error {
	w.mu.Lock()
	kits, models := maps.Clone(w.kits), maps.Clone(w.models)
	w.mu.Unlock()
	var errs []error
	for _, kit := range kits {
		errs = append(errs, kit.Close())
	}
	for _, m := range models {
		errs = append(errs, m.Close())
	}
	return errors.Join(errs...)
}
