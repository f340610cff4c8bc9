package yamldoc_test

import (
	"errors"
	"fmt"
	"testing"

	yamldoc "github.com/lintel/lintel/modules/yamldoc/contract"
)

// No text crashes the parser or the decoder, and a refusal names a line.
func FuzzUnmarshal(f *testing.F) {
	for _, text := range []string{
		"a: &x [1, {b: c}]\nd: *x\n", "---\n---\n- a\tb\n- ? k\n  : |\n    text\n", "a: &x [*x]", "a: &x {b: 1}\nc: {<<: *x}", "list: !!str a", "%YAML 1.2\n---\n\"a\": 'b' # c\n...\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := yamldoc.Parse(text); err != nil {
			if fault, ok := errors.AsType[*yamldoc.Fault](err); ok && fault.Line < 1 {
				t.Fatalf("%v has no line", err)
			}
			return
		}
		var value any
		if yamldoc.Unmarshal(text, &value) == nil && len(fmt.Sprint(value)) > 32<<20 {
			t.Fatal("the value has outgrown the limit")
		}
		_ = yamldoc.Unmarshal(text, &struct{ List []string }{})
	})
}
