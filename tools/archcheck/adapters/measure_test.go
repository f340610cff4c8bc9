package adapters_test

import (
	"strings"
	"testing"

	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// TestCountsWithAndWithoutDependencies measures one contract under a cap of 2. The module
// absent.test is not downloaded, and here.test is vendored.
func TestCountsWithAndWithoutDependencies(t *testing.T) {
	for _, c := range []struct {
		name, imports, code string
		size                int // of the violation
		unchecked           bool
	}{
		{"named only in signatures", `"absent.test/lib"`, "func A(lib.T) lib.G[int]; func B(); func C()", 3, false},
		{"behind pointers and containers", `"absent.test/lib"`, "type S struct{ A *lib.T; B []lib.T; C [lib.N]byte; D map[lib.K]int; e lib.T }", 0, false},
		{"fields that fit even if they are functions", `"absent.test/lib"`, "type S struct{ A, B lib.T }", 0, false},
		{"fields that might not fit", `"absent.test/lib"`, "type S struct{ A, B, C lib.T }", 0, true},
		{"embedded", `"absent.test/lib"`, "type S struct{ *lib.T }", 0, true},
		{"over the cap in any case", `"absent.test/lib"`, "type I interface{ lib.I; A(); B(); C() }", 3, true},
		{"dot import", `. "absent.test/lib"`, "type I interface{ Other }", 0, true},
		{"a pattern for an import path", `lib "std"`, "type I interface{ lib.I }", 0, true},
		{"the standard library, two deep", `"hash"`, "type I interface{ hash.Hash32 }", 6, false},
		{"a function type of the standard library", `("context"; "time")`, "type S struct{ A, B, C context.CancelFunc; D time.Time }", 3, false},
		{"a dependency with an unguessable name", `"here.test/dep"`, "type I interface{ odd.Generic[int] }", 3, false},
		{"an undefined name", `_ "absent.test/lib"`, "type I interface{ Undefined; A() }", 0, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			_, checker := open(t, archcheck.Overlay{
				archcheck.PolicyFile:        []byte("version: 1\nmodules: [{id: a, roots: [a], publicEntrypoints: [a]}]\nglobal: {maxPublicMethods: 2}\n"),
				"go.mod":                    []byte("module x.com/bar\ngo 1.22\nrequire here.test v1.0.0\n"),
				"vendor/modules.txt":        []byte("# here.test v1.0.0\n## explicit; go 1.22\nhere.test/dep\n"),
				"vendor/here.test/dep/d.go": goFile("odd", `import ("io"; "absent.test/lib")`, "type Generic[T any] interface{ io.ReadCloser; Get(lib.T) T }"),
				"a/a.go":                    goFile("a", "import "+c.imports, c.code),
			})
			report, err := checker.Check(t.Context())
			size := 0
			for _, v := range report.Violations {
				if size += v.Size; !strings.Contains(c.code, v.Source) || v.Source == "" {
					t.Errorf("the source line is %q", v.Source)
				}
			}
			if err != nil || size != c.size || (len(report.Unchecked) > 0) != c.unchecked {
				t.Errorf("got %v, unchecked %q, error %v; want size %d, unchecked %t", report.Violations, report.Unchecked, err, c.size, c.unchecked)
			}
		})
	}
}
