package adapters

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/subagent/domain"
)

// Sandboxes lets those of one thread's subagents that have the same reach share a sandbox. Each sandbox costs
// processes and a build cache of its own. The zero Sandboxes are ready for use.
type Sandboxes struct {
	mu      sync.Mutex
	houses  map[reach]*house
	lastJob int
}

type reach struct {
	readOnly bool
	module   string
}

type house struct {
	box     sandbox.Box
	lodgers []*lodger
}

// Join moves the commands of a subagent's own box to the shared one for its bounds, which open makes if there
// is none. Suspects names the subagents from which a connection may come.
func (s *Sandboxes) Join(name string, bounds domain.Bounds, own sandbox.Box, open func(suspects func() string) sandbox.Box) sandbox.Box {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := reach{bounds.ReadOnly, bounds.Module.ID}
	h := s.houses[key]
	if h == nil {
		if h = new(house); s.houses == nil {
			s.houses = map[reach]*house{}
		}
		h.box, s.houses[key] = open(func() string { return s.suspects(h) }), h
	}
	l := &lodger{Box: h.box, own: own, all: s, key: key, name: name, jobs: map[int]int{}}
	l.life, l.end = context.WithCancel(context.Background())
	h.lodgers = append(h.lodgers, l)
	return l
}

func (s *Sandboxes) suspects(h *house) string {
	running := h.box.Jobs()
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for _, l := range h.lodgers {
		if l.started.Load() > 0 || slices.ContainsFunc(running, func(job protocol.Job) bool { return l.jobs[job.ID] != 0 }) {
			names = append(names, l.name)
		}
	}
	return cmp.Or(strings.Join(names, " or "), "a subagent")
}

// lodger is one subagent's view of a shared box: it sees and ends only its own commands.
type lodger struct {
	sandbox.Box
	// own runs no command, and so costs no process. It makes the requests of tools, in the subagent's own name.
	own  sandbox.Box
	all  *Sandboxes
	key  reach
	name string
	life context.Context
	end  context.CancelFunc

	// jobs maps the box's ids to the lodger's own. The mutex of all guards it.
	jobs map[int]int
	// started counts its programs that have not exited. One can connect before the box lists it.
	started atomic.Int32
}

func (l *lodger) Start(ctx context.Context, cmd sandbox.Command) (sandbox.Process, error) {
	if l.life.Err() != nil {
		return nil, errors.New("the sandbox is closed")
	}
	if cmd.Job.ID != 0 {
		l.all.mu.Lock()
		l.all.lastJob++
		l.jobs[l.all.lastJob], cmd.Job.ID = cmd.Job.ID, l.all.lastJob
		l.all.mu.Unlock()
	}
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(l.life, cancel)
	context.AfterFunc(ctx, func() { forget() })
	l.started.Add(1)
	process, err := l.Box.Start(ctx, cmd)
	if err != nil {
		l.started.Add(-1)
		return nil, err
	}
	go func() {
		defer l.started.Add(-1)
		_, _ = process.Wait() // the caller hears the outcome
	}()
	return process, nil
}

// running gives the lodger's jobs, and the box's id of each.
func (l *lodger) running() (jobs []protocol.Job, ids []int) {
	l.all.mu.Lock()
	none := len(l.jobs) == 0
	l.all.mu.Unlock()
	if none {
		return nil, nil
	}
	running := l.Box.Jobs()
	l.all.mu.Lock()
	defer l.all.mu.Unlock()
	for _, job := range running {
		if id := job.ID; l.jobs[id] != 0 {
			job.ID = l.jobs[id]
			jobs, ids = append(jobs, job), append(ids, id)
		}
	}
	return jobs, ids
}

func (l *lodger) Jobs() []protocol.Job {
	jobs, _ := l.running()
	return jobs
}

func (l *lodger) Stop(id int) error {
	jobs, ids := l.running()
	if i := slices.IndexFunc(jobs, func(job protocol.Job) bool { return job.ID == id }); i >= 0 {
		return l.Box.Stop(ids[i])
	}
	return protocol.Errorf(protocol.CodeNotFound, "no job %d is running", id)
}

func (l *lodger) Transport(why string) http.RoundTripper { return l.own.Transport(why) }

func (l *lodger) Close() error {
	l.end()
	_, ids := l.running()
	for _, id := range ids {
		_ = l.Box.Stop(id) // this waits for its end, and fails only if that has come
	}
	l.all.mu.Lock()
	h := l.all.houses[l.key]
	if h.lodgers = slices.DeleteFunc(h.lodgers, func(other *lodger) bool { return other == l }); len(h.lodgers) > 0 {
		l.all.mu.Unlock()
		return l.own.Close()
	}
	delete(l.all.houses, l.key)
	l.all.mu.Unlock()
	return errors.Join(l.own.Close(), l.Box.Close())
}
