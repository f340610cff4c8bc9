package adapters_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/patch/app"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// caseBlind is a disk that stores the names in a folder in lower case, and finds them by any.
type caseBlind struct {
	oneFile
	dir string
}

func (c caseBlind) Spell(path string) (string, error) {
	if dir, name := filepath.Split(path); strings.HasPrefix(dir, c.dir) {
		return dir + strings.ToLower(name), nil
	}
	return path, nil
}

func TestGuardsAndPlansGetTheStoredName(t *testing.T) {
	dir := filepath.Join(os.TempDir(), "work")
	planner, want := app.Planner{Disk: caseBlind{"a\n", dir}}, filepath.Join(dir, ".git", "config")
	var guarded string
	site := patch.Site{Dir: dir, Guard: func(path string) error { guarded = path; return nil }}
	plan, err := planner.Plan(site, update(".GIT/Config", "-a\n+b\n"))
	must(t, err)
	if guarded != want || plan.Changes[0].Path != want {
		t.Errorf("the guard saw %s and the plan changes %s, want %s", guarded, plan.Changes[0].Path, want)
	}
	if _, err := planner.Plan(site, update("readme", "*** Move to: README\n")); !isRefusal(err) {
		t.Errorf("a move that would change nothing gave %v, want a refusal", err)
	}
}

func TestTheWorkspaceKeepsItsSpelling(t *testing.T) {
	dir := filepath.Join(os.TempDir(), "Work")
	planner, want := app.Planner{Disk: caseBlind{"a\n", os.TempDir()}}, filepath.Join(dir, "1")
	plan, err := planner.Plan(patch.Site{Dir: dir}, update(want, "-a\n+b\n"))
	must(t, err)
	if plan.Changes[0].Path != want {
		t.Errorf("the plan changes %s, want %s", plan.Changes[0].Path, want)
	}
}
