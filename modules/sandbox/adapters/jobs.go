package adapters

import (
	"slices"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
)

// jobs are the commands that were given an id, in the order of their start.
type jobs struct {
	mu      sync.Mutex
	running []*process
}

func (j *jobs) enlist(p *process) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if p.job.ID != 0 {
		j.running = append(j.running, p)
	}
}

func (j *jobs) dismiss(p *process) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.running = slices.DeleteFunc(j.running, func(other *process) bool { return other == p })
}

func (j *jobs) alive() []*process {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(j.running), func(p *process) bool { return p.keeper.Load() == 0 })
}

func (j *jobs) Jobs() (list []protocol.Job) {
	family := sync.OnceValue(families)
	for _, p := range j.alive() {
		job := p.job
		job.Ports = listeningPorts(family(), int(p.keeper.Load()))
		list = append(list, job)
	}
	return list
}

func (j *jobs) Stop(id int) error {
	for _, p := range j.alive() {
		if p.job.ID == id {
			p.stop()
			<-p.gone
			return nil
		}
	}
	return protocol.Errorf(protocol.CodeNotFound, "no job %d is running", id)
}

// listensOutside reports whether an unconfined job has the port, which is then the host's already.
func (j *jobs) listensOutside(port int) bool {
	return slices.ContainsFunc(j.alive(), func(p *process) bool {
		return !p.confined && slices.Contains(listeningPorts(families(), int(p.keeper.Load())), port)
	})
}
