package adapters

import (
	"context"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// JobHandlers perform the operations on the jobs of the thread that owns the box.
func JobHandlers(box sandbox.Box) []protocol.Handler {
	return []protocol.Handler{
		protocol.Handle(protocol.JobList, func(context.Context, protocol.ThreadRef) (protocol.Page[protocol.Job], error) {
			return protocol.Page[protocol.Job]{Data: append([]protocol.Job{}, box.Jobs()...)}, nil
		}),
		protocol.Handle(protocol.JobStop, func(_ context.Context, in protocol.JobStopParams) (protocol.Empty, error) {
			return protocol.Empty{}, box.Stop(in.JobID)
		}),
		protocol.Handle(protocol.JobForward, func(_ context.Context, in protocol.JobForwardParams) (protocol.Forward, error) {
			address, err := box.Forward(in.Port)
			return protocol.Forward{Address: address}, err
		}),
	}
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
