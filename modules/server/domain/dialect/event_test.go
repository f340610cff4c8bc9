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
