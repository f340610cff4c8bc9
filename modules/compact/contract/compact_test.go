package compact_test

import (
	"strings"
	"testing"

	compact "github.com/lintel/lintel/modules/compact/contract"
)

func TestEstimate(t *testing.T) {
	for text, want := range map[string]int{"word": 100, "上下文": 300, "ひらがな": 400, "한글": 200, "слов": 200, "2024": 200, "✅🙂": 300, "": 0} {
		if got := compact.Estimate(strings.Repeat(text, 100)); got != want {
			t.Errorf("100 × %q: %d tokens, want %d", text, got, want)
		}
	}
}
