package adapters_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/tools/archcheck/adapters"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// TestFixtures checks each tree in testdata/rules. A line that ends in "// want RULE..." must break
// exactly those rules, and no other line any.
func TestFixtures(t *testing.T) {
	names, _ := filepath.Glob("testdata/rules/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			files := fixture(t, name)
			var want []string
			for name, content := range files {
				for i, line := range strings.Split(string(content), "\n") {
					_, rules, _ := strings.Cut(line, "// want ")
					for rule := range strings.FieldsSeq(rules) {
						want = append(want, fmt.Sprintf("%s:%d %s", name, i+1, rule))
					}
				}
			}
			_, checker := open(t, files)
			report := check(t, checker)
			expect(t, slices.Concat(report.Violations, report.Advice), want...)

			// Saved on Windows, in another folder, the tree has the same violations.
			for name, content := range files {
				files[name] = []byte("\uFEFF" + strings.ReplaceAll(string(content), "\n", "\r\n"))
				if base := filepath.Base(name); base == "go.mod" || base == "go.work" {
					files[name] = content
				}
			}
			_, checker = open(t, files)
			if again := check(t, checker); !slices.Equal(again.Violations, report.Violations) {
				t.Errorf("with a BOM and CRLF:\n%v\nwithout:\n%v", again.Violations, report.Violations)
			}
		})
	}
}

func TestEveryRuleHasAFixtureAndHelp(t *testing.T) {
	for _, rule := range domain.Rules() {
		data, err := os.ReadFile("testdata/rules/" + rule.ID + ".txtar")
		// The rule loosened needs a history, which the command's scripts make.
		if rule.ID != "loosened" && !regexp.MustCompile(`// want .*`+rule.ID).Match(data) || rule.Help == "" || rule.Remedy == "" {
			t.Errorf("%s lacks help or a fixture that breaks it: %v", rule.ID, err)
		}
	}
}

func fixture(t *testing.T, name string) archcheck.Overlay {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	files := archcheck.Overlay{}
	for _, f := range archive.Files {
		files[f.Name] = f.Data
	}
	return files
}

func write(t testing.TB, root string, files archcheck.Overlay) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if err == nil && content == nil {
			err = os.Remove(name)
		} else if err == nil {
			err = os.WriteFile(name, content, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func open(t testing.TB, files archcheck.Overlay) (root string, checker archcheck.Checker) {
	t.Helper()
	root = t.TempDir()
	write(t, root, files)
	checker, err := adapters.Open(root, archcheck.Rules{Policy: files[archcheck.PolicyFile], Baseline: files[archcheck.BaselineFile]})
	if err != nil {
		t.Fatal(err)
	}
	return root, checker
}

func check(t testing.TB, checker archcheck.Checker) archcheck.Report {
	t.Helper()
	report, err := checker.Check(t.Context())
	if err != nil || report.Misfit != nil || len(report.Unchecked) > 0 {
		t.Fatal(err, report.Misfit, report.Unchecked)
	}
	return report
}

// expect compares the violations with a list of "FILE:LINE RULE", in any order.
func expect(t *testing.T, violations []protocol.Violation, want ...string) {
	t.Helper()
	var got []string
	for _, v := range violations {
		got = append(got, fmt.Sprintf("%s:%d %s", v.File, v.Line, v.Rule))
		if !regexp.MustCompile(`^[0-9a-f]{16}$`).MatchString(v.Fingerprint) || v.Fix == "" || strings.Contains(v.String(), "%!") {
			t.Errorf("malformed violation: %#v", v)
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got:\n  %s\nwant:\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func TestALargeFileIsReadToItsEnd(t *testing.T) {
	files := fixture(t, "testdata/gate.txtar")
	files["orders/domain/old.go"] = goFile("domain", strings.Repeat("// filler\n", 100_000)+`import _ "x.com/shop/orders/app"`)
	_, checker := open(t, files)
	expect(t, check(t, checker).Violations, "orders/app/long.go:11 max-file-lines", "orders/domain/old.go:11 max-file-lines", "orders/domain/old.go:100002 layer-direction")
}
