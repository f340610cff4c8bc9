package domain_test

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkLoad(b *testing.B) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, `prefix_rule(pattern=["tool%d", ["run", "test"]], decision="allow", match=["tool%[1]d run"])`+"\n", i)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := load(text.String()); err != nil {
			b.Fatal(err)
		}
	}
}
