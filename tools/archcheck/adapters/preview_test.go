package adapters_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

func goFile(pkg string, lines ...string) []byte {
	return []byte("package " + pkg + "\n" + strings.Join(lines, "\n") + "\n")
}

func preview(t testing.TB, checker archcheck.Checker, overlay archcheck.Overlay) []protocol.Violation {
	t.Helper()
	report, err := checker.Preview(t.Context(), overlay)
	if err != nil || len(report.Unchecked) > 0 {
		t.Fatal(err, report.Unchecked)
	}
	return report.Violations
}

func TestPreview(t *testing.T) {
	const adapter = `import _ "x.com/shop/orders/adapters"`
	blank := func(lines int) []byte { return goFile("app", strings.Repeat("\n", lines-2)) }
	_, checker := open(t, fixture(t, "testdata/gate.txtar"))
	// One checker serves all the cases, so each also shows that the ones before left no trace.
	for _, c := range []struct {
		name    string
		overlay archcheck.Overlay
		want    []string
	}{
		{"a new violation", archcheck.Overlay{"orders/domain/new.go": goFile("domain", adapter)}, []string{"orders/domain/new.go:2 layer-direction"}},
		{"a package that is yet to be written", archcheck.Overlay{"orders/domain/new.go": goFile("domain", `import _ "x.com/shop/orders/app/later"`)}, []string{"orders/domain/new.go:2 layer-direction"}},
		{"an old violation moves", archcheck.Overlay{"orders/domain/old.go": goFile("domain", "", "", adapter)}, nil},
		{"a long file shrinks", archcheck.Overlay{"orders/app/long.go": blank(11)}, nil},
		{"a long file grows", archcheck.Overlay{"orders/app/long.go": blank(13)}, []string{"orders/app/long.go:11 max-file-lines"}},
		{"files that are not checked", archcheck.Overlay{"README.md": blank(50), "orders/testdata/x.go": []byte("{"), "../x.go": []byte("{"), "gone.go": nil}, nil},
		{"an emptied file", archcheck.Overlay{"orders/app/long.go": {}}, []string{"orders/app/long.go:1 parse-error"}},
		{"a cycle closes", archcheck.Overlay{"billing/b.go": goFile("billing", `import _ "x.com/shop/orders/contract"`)}, []string{"billing/b.go:2 cycle", "orders/adapters/db.go:2 cycle"}},
		{"a dependency turns round", archcheck.Overlay{"billing/b.go": goFile("billing", `import _ "x.com/shop/orders/contract"`), "orders/adapters/db.go": nil}, nil},
		{"a go.mod makes an import local", archcheck.Overlay{"orders/adapters/go.mod": []byte("module y.com/other\n")}, []string{"billing/b.go:2 deep-import", "billing/b.go:2 cycle", "orders/adapters/db.go:2 cycle"}},
		{"a half-done contract outgrows its cap", archcheck.Overlay{"orders/contract/more.go": goFile("orders", "func C(Undefined) { return nothing }")}, []string{"orders/contract/more.go:2 max-public-methods"}},
		{"a contract embeds what the same edit adds", archcheck.Overlay{
			"orders/contract/more.go": goFile("orders", `import "x.com/shop/billing/api"`, "type I interface{ api.API }"),
			"billing/api/api.go":      goFile("api", "type API interface{ M() }"),
		}, []string{"orders/contract/more.go:3 max-public-methods"}},
		{"a contract's file is replaced", archcheck.Overlay{"orders/contract/more.go": goFile("orders", "func C() {}"), "orders/contract/c.go": nil}, nil},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, preview(t, checker, c.overlay), c.want...) })
	}
}

func TestWroteKeepsTheTreeCurrent(t *testing.T) {
	root, checker := open(t, fixture(t, "testdata/gate.txtar"))
	check(t, checker)
	cut := archcheck.Overlay{"orders/adapters/db.go": goFile("adapters")}
	write(t, root, cut)
	checker.Wrote(cut)
	expect(t, preview(t, checker, archcheck.Overlay{"billing/b.go": goFile("billing", `import _ "x.com/shop/orders/contract"`)}))
}

func TestPreviewComparesWithTheDisk(t *testing.T) {
	root, checker := open(t, fixture(t, "testdata/gate.txtar"))
	check(t, checker)
	write(t, root, archcheck.Overlay{"orders/domain/old.go": goFile("domain", `import _ "os"`)})
	expect(t, preview(t, checker, archcheck.Overlay{
		"orders/domain/old.go": goFile("domain", `import _ "os"`, `import _ "x.com/shop/orders/adapters"`),
	}), "orders/domain/old.go:3 layer-direction")
}

func TestABrokenGoModCanBeMended(t *testing.T) {
	files := fixture(t, "testdata/gate.txtar")
	mended := files["go.mod"]
	files["go.mod"] = []byte("module x.com/shop\nrequire (\n")
	_, checker := open(t, files)
	if _, err := checker.Check(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "go.mod:") {
		t.Errorf("Check gave %v; want the place in go.mod", err)
	}
	expect(t, preview(t, checker, archcheck.Overlay{"go.mod": mended}))
}

func TestPreviewAllowsWhatTheBaselineCovers(t *testing.T) {
	files := fixture(t, "testdata/gate.txtar")
	_, checker := open(t, files)
	entry := check(t, checker).Violations[0]
	files[archcheck.BaselineFile] = fmt.Appendf(nil, `{"version":1,"violations":[{"fingerprint":%q,"size":14}]}`, entry.Fingerprint)
	_, checker = open(t, files)
	expect(t, preview(t, checker, archcheck.Overlay{entry.File: goFile("app", strings.Repeat("\n", 12))}))
	expect(t, preview(t, checker, archcheck.Overlay{entry.File: goFile("app", strings.Repeat("\n", 13))}), entry.File+":15 max-file-lines")
}

// BenchmarkPreview edits one file among 3,000 in 30 modules.
func BenchmarkPreview(b *testing.B) {
	files := archcheck.Overlay{"go.mod": []byte("module x.com/big\n")}
	policy := "version: 1\nglobal: {maxFileLines: 400, maxPublicMethods: 12}\nmodules:\n"
	for m := range 30 {
		policy += fmt.Sprintf("  - {id: m%d, roots: [m%[1]d], managed: true}\n", m)
		for f := range 100 {
			files[fmt.Sprintf("m%d/p%d/f%d.go", m, f%10, f)] = goFile("p", fmt.Sprintf(`import _ "x.com/big/m%d/p1"`, (m+f%5)%30))
		}
	}
	files[archcheck.PolicyFile] = []byte(policy)
	_, checker := open(b, files)
	check(b, checker)
	for b.Loop() {
		preview(b, checker, archcheck.Overlay{"m0/p0/f0.go": goFile("p", `import _ "x.com/big/m9/p1"`)})
	}
}

func TestPreviewNamesEvasions(t *testing.T) {
	const generated, ignored = "// Code generated by hand. DO NOT EDIT.\n", "//go:build ignore\n\n"
	long := string(goFile("app", strings.Repeat("\n", 20)))
	files := fixture(t, "testdata/gate.txtar")
	files["orders/app/gen.go"] = []byte(generated + long)
	_, checker := open(t, files)
	for _, c := range []struct{ name, content, want string }{
		{"orders/app/long.go", generated + long, `escapes max-file-lines by a "Code generated" header`},
		{"orders/app/new.go", generated + long, "escapes max-file-lines"},
		{"orders/app/gen.go", generated + long + "\n", "escapes max-file-lines"},
		{"orders/app/gen.go", generated + "package app\n" + strings.Repeat("\n", 15), ""},
		{"orders/app/new.go", generated + "package app\n", `gains a "Code generated" header`},
		{"orders/domain/new.go", ignored + "package domain\nimport _ \"os\"\n", "escapes domain-io by a build tag"},
		{"orders/domain/new.go", ignored + "package main\nimport _ \"os\"\n", ""},
		{"orders/domain/new.go", "package domain\nimport _ \"x.com/shop/orders/domain/_io\"\n", "a folder that the checker does not read"},
		{"go.mod", "module x.com/shop\ngo 1.25\nignore ./orders/app\n", "has the checker ignore ./orders/app"},
	} {
		report, err := checker.Preview(t.Context(), archcheck.Overlay{c.name: []byte(c.content)})
		if got := strings.Join(report.Evasions, "; "); err != nil || !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s as %q: got %q, %v; want %q", c.name, c.content, got, err, c.want)
		}
	}
}

func TestANewSiblingHasItsRulesAtOnce(t *testing.T) {
	_, checker := open(t, fixture(t, "testdata/rules/siblings.txtar"))
	expect(t, preview(t, checker, archcheck.Overlay{"services/new/domain/d.go": goFile("domain", `import _ "os"`)}), "services/new/domain/d.go:2 domain-io")
}
