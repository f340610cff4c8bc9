package adapters

import (
	"context"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// handlers perform the user's operations on the jobs.
func (all *Sessions) handlers() []protocol.Handler {
	return []protocol.Handler{
		protocol.Handle(protocol.JobList, func(context.Context, protocol.ThreadRef) (protocol.Page[protocol.Job], error) {
			jobs := append([]protocol.Job{}, all.box.Jobs()...)
			for i, job := range jobs {
				if s := all.living(job.ID); s != nil {
					jobs[i].Output = s.latest()
				}
			}
			return protocol.Page[protocol.Job]{Data: jobs}, nil
		}),
		protocol.Handle(protocol.JobStop, func(_ context.Context, in protocol.JobStopParams) (protocol.Empty, error) {
			if s := all.living(in.JobID); s != nil {
				s.halted.Store(true)
			}
			return protocol.Empty{}, all.box.Stop(in.JobID)
		}),
		protocol.Handle(protocol.JobForward, func(_ context.Context, in protocol.JobForwardParams) (protocol.Forward, error) {
			address, err := all.box.Forward(in.Port)
			return protocol.Forward{Address: address}, err
		}),
	}
}

// latest says so if no more output will come, since the job would else look idle.
func (s *session) latest() string {
	select {
	case <-s.exited:
		return s.output.latest() + "\n[The shell has exited. The output of what it left running is not kept.]"
	default:
		return s.output.latest()
	}
}

func (all *Sessions) living(id int) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.alive[id]
}

// DescribeJobs tells the model which commands still run. It is empty if none does.
func DescribeJobs(box sandbox.Box) string {
	var lines []string
	for _, job := range box.Jobs() {
		lines = append(lines, fmt.Sprintf("- session %d: %s", job.ID, job.Command))
	}
	if len(lines) == 0 {
		return ""
	}
	return "These commands run in the background; write_stdin reads or stops them:\n" + strings.Join(lines, "\n")
}
