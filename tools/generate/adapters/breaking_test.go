package adapters

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lintel/lintel/tools/generate/domain"
)

// Each file holds a released schema, the next one, and the breaks between them.
func TestBreaks(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var pair [2]domain.Schema
			for i := range pair {
				if err := json.Unmarshal(archive.Files[i].Data, &pair[i]); err != nil {
					t.Fatal(err)
				}
			}
			if got := strings.Join(domain.Breaks(&pair[0], &pair[1]), "\n"); got != strings.TrimSpace(string(archive.Files[2].Data)) {
				t.Errorf("found:\n%s", got)
			}
			if got := domain.Breaks(&pair[0], &pair[0]); got != nil {
				t.Errorf("a schema breaks itself: %q", got)
			}
		})
	}
}
