//go:build integration

package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/manual"
	"github.com/lintel/lintel/test/puppet"
)

// fromManual saves the manual's examples of a kind in a folder, and gives their names without the extension.
func fromManual(t *testing.T, kind, dir, extension, preamble string) (names []string) {
	for _, page := range manual.Pages(t) {
		for _, e := range page.Examples {
			if e.Kind != kind {
				continue
			}
			name := fmt.Sprintf("manual_%s_%d", strings.TrimSuffix(filepath.Base(page.Path), ".md"), e.Line)
			if err := os.WriteFile(filepath.Join(dir, name+extension), []byte(preamble+e.Text), 0o644); err != nil {
				t.Fatal(err)
			}
			names = append(names, name)
		}
	}
	if names == nil {
		t.Fatalf("the manual has no example of the kind %q", kind)
	}
	return names
}

// runShown runs an example that prints the model's answer.
func runShown(t *testing.T, program, example string) {
	if out := must(t, puppet.Start(t).Command(program, example)); !strings.HasPrefix(out, "Heard: ") {
		t.Errorf("it printed %q", out)
	}
}
