package domain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// Listing shows saved workflows and runs to a person or a model.
func Listing(saved []protocol.Workflow, runs []protocol.WorkflowRun) string {
	var text strings.Builder
	if len(saved) == 0 {
		text.WriteString("No saved workflows.\n")
	}
	for _, workflow := range saved {
		fmt.Fprintf(&text, "%s (%s)  %s\n", workflow.Name, workflow.Origin, workflow.Description)
	}
	if len(runs) > 0 {
		text.WriteString("\nRuns, the newest first:\n")
	}
	for _, run := range runs {
		fmt.Fprintf(&text, "%s  %-9s  %s  steps: %d", run.ID, run.Status, cmp.Or(run.Name, "(script)"), run.Steps)
		if run.Phase != "" {
			fmt.Fprintf(&text, "  phase: %s", run.Phase)
		}
		if run.Status == protocol.WorkflowFailed {
			fmt.Fprintf(&text, "  %s", Line(run.Error))
		}
		text.WriteString("\n")
	}
	return Visible(text.String())
}
