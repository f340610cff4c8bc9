package adapters_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

func TestWindowsNames(t *testing.T) {
	dir := tree{"Orders/a.go": file("a\n", 0o666)}.write(t)
	site := patch.Site{Dir: dir}
	for _, name := range []string{`orders\A.GO`, "ORDERS/../orders/a.go", strings.ToLower(dir) + `\orders\a.go`, dir[len("C:"):] + "/orders/a.go"} {
		plan, err := engine.PlanEdit(site, patch.Edit{Path: name, Old: "a", New: "b"})
		if err != nil || plan.Changes[0].Path != filepath.Join(dir, "Orders", "a.go") {
			t.Errorf("%s: got %v, %v", name, plan.Changes, err)
		}
	}
	for _, name := range []string{"b.go.", `Orders \b.go`, `Orders.\b.go`, `Orders\a.go:note`, "nul", "a?b", `Orders\a.go\b\c`} {
		if _, err := engine.PlanEdit(site, patch.Edit{Path: name, New: "b"}); !isRefusal(err) {
			t.Errorf("%s: got %v, want a refusal", name, err)
		}
	}
	var guarded string
	site.Guard = func(path string) error { guarded = path; return fs.ErrPermission }
	device := `\\?\` + dir + `\orders\a.go`
	if _, err := engine.PlanEdit(site, patch.Edit{Path: device, New: "b"}); err == nil || guarded != device {
		t.Errorf("got %v, and the guard saw %s; want it asked before the disk is", err, guarded)
	}
}
