package dialect

import (
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
)

func TestPlanModeIsReportedAsReadOnly(t *testing.T) {
	if level, _ := authority(protocol.Setup{Mode: protocol.ModePlan, Sandbox: protocol.SandboxFullAccess}); level != protocol.SandboxReadOnly {
		t.Errorf("the level is %s", level)
	}
}
