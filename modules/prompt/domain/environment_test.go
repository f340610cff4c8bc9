package domain_test

import (
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	"github.com/lintel/lintel/modules/prompt/domain"
)

// To PowerShell, $TMPDIR is empty, which makes $TMPDIR/x a path from the drive's root.
func TestAMachineWithoutASandboxIsPromisedNone(t *testing.T) {
	for _, mode := range []protocol.Mode{protocol.ModeBuild, protocol.ModeEdit, protocol.ModeAuto} {
		for _, readOnly := range []bool{false, true} {
			s := prompt.Situation{Setup: protocol.Setup{Mode: mode}}
			s.ReadOnly, s.Unconfined = readOnly, true
			if text := domain.Environment(s, "powershell").Text; strings.Contains(text, "sandboxed") || strings.Contains(text, "TMPDIR") {
				t.Errorf("%s mode says: %s", mode, text)
			}
		}
	}
}
