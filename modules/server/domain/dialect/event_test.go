package dialect

import (
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
)

func TestASubagentsQuestionHasItsName(t *testing.T) {
	_, params := question(protocol.ApprovalRequested{Agent: "tester", Reason: "it writes", Command: "touch a"})
	if params["reason"] != "tester asks: it writes" {
		t.Errorf("the question is %v", params)
	}
}

func TestAFormSaysWhoAsksAndWhy(t *testing.T) {
	form := protocol.ApprovalRequested{Reason: "The MCP server db asks: Drop the table?", Questions: []protocol.Question{{Question: "Sure"}, {Question: "Name"}}}
	for range 2 { // the event is shared among clients
		_, params := question(form)
		got, _ := params["questions"].([]protocol.Question)
		if len(got) != 2 || got[0].Question != "The MCP server db asks: Drop the table?\n\nSure" || got[1].Question != "Name" {
			t.Errorf("the questions are %v", got)
		}
	}
}
