package show_test

import (
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
)

func TestExportFencesOnlyWhatShows(t *testing.T) {
	done := protocol.Outcome{Status: protocol.Completed}
	got := show.Export(protocol.Thread{Turns: []protocol.Turn{{Items: []protocol.Item{
		{Body: protocol.ToolUse{Tool: "review", Outcome: done}},
		{Body: protocol.CommandExecution{Command: "echo '```'", Outcome: done}},
	}}}})
	if _, blocks, _ := strings.Cut(got, "```"); blocks != "`text\n• Ran echo '```'\n````\n\n" {
		t.Errorf("the export is:\n%s", got)
	}
}
