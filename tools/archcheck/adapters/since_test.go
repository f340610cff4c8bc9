package adapters_test

import (
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

func TestSince(t *testing.T) {
	root, checker := open(t, fixture(t, "testdata/gate.txtar"))
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm first"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = root, []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	write(t, root, archcheck.Overlay{
		"orders/adapters/db.go": nil,
		"orders/contract/c.go":  goFile("orders", "func A() {}", "func C() {}"),
		"billing/new file.go":   goFile("billing", `import _ "x.com/shop/orders/app"`),
	})
	change, err := checker.Since(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, change.Violations, "billing/new file.go:2 deep-import")
	change.Violations = nil
	want := protocol.ArchitectureChange{
		Files:        []string{"billing/new file.go", "orders/adapters/db.go", "orders/contract/c.go"},
		AddedEdges:   []protocol.ModuleEdge{{From: "billing", To: "orders", Files: 1, File: "billing/new file.go", Line: 2, Allowed: true}},
		RemovedEdges: []protocol.ModuleEdge{{From: "orders", To: "billing", Files: 1, File: "orders/adapters/db.go", Line: 2, Allowed: true}},
		Contracts:    []protocol.ContractChange{{Module: "orders", Files: []string{"orders/contract/c.go"}, Added: []string{"C"}, Removed: []string{"B"}}},
	}
	if !reflect.DeepEqual(change, want) {
		t.Errorf("got  %+v\nwant %+v", change, want)
	}
}

func TestBriefingsKeepToTheirBudgets(t *testing.T) {
	_, checker := open(t, fixture(t, "testdata/gate.txtar"))
	for budget := 0; budget < 1200; budget += 37 {
		briefing, err := checker.Brief(t.Context(), "orders/app/long.go", budget)
		if err != nil || briefing.Module != "orders" || len(briefing.Text) > budget || len(checker.Outline(budget)) > budget {
			t.Fatalf("with %d bytes: %v\n%s%s", budget, err, briefing.Text, checker.Outline(budget))
		}
	}
}

func TestBriefingNamesNestedModules(t *testing.T) {
	files := fixture(t, "testdata/gate.txtar")
	files[archcheck.PolicyFile] = []byte("version: 1\nmodules: [{id: o, roots: [orders]}, {id: app, roots: [orders/app]}, {id: b, roots: [billing]}]")
	_, checker := open(t, files)
	if got, err := checker.Brief(t.Context(), "o", 500); err != nil || !slices.Equal(got.Roots, []string{"orders"}) || !slices.Equal(got.Nested, []string{"orders/app"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}
