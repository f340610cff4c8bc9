package domain_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/hooks/domain"
	patch "github.com/lintel/lintel/modules/patch/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// A script that tries an Edit on the file must get what the patch would write.
func TestAPatchIsShownAsTheSameEdit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	file := func() (text string) {
		for range random.IntN(8) {
			text += []string{"a\n", "ba\n", "\n", "c"}[random.IntN(4)]
		}
		return text
	}
	for range 2000 {
		before, after := file(), file()
		plan := patch.Plan{Changes: []patch.Change{{Path: "f", Before: &patch.File{Data: []byte(before)}, After: &patch.File{Data: []byte(after)}}}}
		input := domain.Views(protocol.ToolCall{Name: "apply_patch", Arguments: "{}"}, tools.Action{Plan: plan}, "", "")[0].Input
		old, fresh := input["old_string"].(string), input["new_string"].(string)
		if strings.Count(before, old) != 1 || strings.Replace(before, old, fresh, 1) != after {
			t.Fatalf("%q to %q is shown as %q to %q", before, after, old, fresh)
		}
	}
}
