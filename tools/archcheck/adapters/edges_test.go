package adapters_test

import (
	"fmt"
	"go/build"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/lintel/lintel/tools/archcheck/adapters"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// TestScanHoldsEveryEdgeOfGoPackages makes each package of the Go toolchain's commands a module, so
// that each import between two is an edge.
func TestScanHoldsEveryEdgeOfGoPackages(t *testing.T) {
	t.Parallel()
	root := filepath.Join(build.Default.GOROOT, "src", "cmd")
	loaded, err := packages.Load(&packages.Config{Dir: root, Tests: true, Mode: packages.NeedName | packages.NeedImports | packages.NeedForTest}, "./...")
	if err != nil {
		t.Fatal(err)
	}
	policy, own := "version: 1\nglobal: {forbidCycles: false}\nmodules:\n", map[string]bool{}
	for _, pkg := range loaded {
		if pkg.ForTest == "" && !strings.HasSuffix(pkg.ID, ".test") {
			own[pkg.PkgPath] = true
			policy += fmt.Sprintf("  - {id: %s, roots: [%s], compositionRoot: true}\n", pkg.PkgPath, strings.TrimPrefix(pkg.PkgPath, "cmd/"))
		}
	}
	checker, err := adapters.Open(root, archcheck.Rules{Policy: []byte(policy)})
	if err != nil {
		t.Fatal(err)
	}
	described, err := checker.Describe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	scanned, compared := map[[2]string]bool{}, 0
	for _, e := range described.Edges {
		scanned[[2]string{e.From, e.To}] = true
	}
	for _, pkg := range loaded {
		from := strings.TrimSuffix(pkg.PkgPath, "_test")
		for to := range pkg.Imports {
			if own[from] && own[to] && from != to {
				if compared++; !scanned[[2]string{from, to}] {
					t.Errorf("the scan lacks %s -> %s", from, to)
				}
			}
		}
	}
	if compared < 1000 {
		t.Errorf("go/packages found only %d edges", compared)
	}
}
