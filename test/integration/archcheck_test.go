//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/mod/modfile"

	"github.com/lintel/lintel/test/programs"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// TestArchcheckOnPublicRepositories adopts each repository and then breaks every rule in it.
// ARCHCHECK_TREES lists more checkouts to try; they are copied first.
func TestArchcheckOnPublicRepositories(t *testing.T) {
	inputs := filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "sarif")
	trees := filepath.SplitList(os.Getenv("ARCHCHECK_TREES"))
	for list := json.NewDecoder(bytes.NewReader(contentOf(t, inputs, "repositories.json"))); list.More(); {
		var module struct{ Dir string }
		if err := list.Decode(&module); err != nil {
			t.Fatal(err)
		}
		trees = append(trees, module.Dir)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(contentOf(t, inputs, "schema.json"), &schema); err != nil {
		t.Fatal(err)
	}
	// It is written in draft 4, which the validator refuses; its keywords mean the same in draft 7.
	schema.Schema = "http://json-schema.org/draft-07/schema#"
	sarif, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, tree := range trees {
		t.Run(filepath.Base(tree), func(t *testing.T) {
			root := t.TempDir()
			if err := os.CopyFS(root, os.DirFS(tree)); err != nil {
				t.Fatal(err)
			}
			run := func(code int, program string, args ...string) []byte {
				t.Helper()
				cmd := exec.Command(program, args...)
				cmd.Dir, cmd.Stderr = root, t.Output()
				cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+t.TempDir(), "GIT_CONFIG_GLOBAL="+os.DevNull)
				out, _ := cmd.Output()
				if cmd.ProcessState.ExitCode() != code {
					t.Fatalf("%v: %v; want exit %d\n%.2000s", args, cmd.ProcessState, code, out)
				}
				return out
			}
			checker := filepath.Join(programs.Dir(t), "archcheck")
			run(0, checker, "init")
			run(0, checker, "check")
			if bytes.Count(contentOf(t, root, archcheck.PolicyFile), []byte("requires:")) < 3 ||
				regexp.MustCompile(`module-dependency|deep-import|unowned-file`).Match(contentOf(t, root, archcheck.BaselineFile)) {
				t.Error("the dependencies are not declared")
			}
			run(0, "git", "init", "-q")
			run(0, "git", "add", "-f", archcheck.PolicyFile, archcheck.BaselineFile)
			run(0, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Adopt")

			plant(t, root)
			var report archcheck.Report
			if err := json.Unmarshal(run(1, checker, "--format=json", "--base=HEAD"), &report); err != nil {
				t.Fatal(err)
			}
			caught := map[string]bool{}
			for _, v := range slices.Concat(report.Violations, report.Advice) {
				caught[v.Rule] = caught[v.Rule] || strings.HasPrefix(v.File, "planted/") || v.File == archcheck.PolicyFile
			}
			for _, rule := range domain.Rules() {
				if !caught[rule.ID] {
					t.Errorf("the planted %s is not caught", rule.ID)
				}
			}
			var log any
			if err := json.Unmarshal(run(1, checker, "--format=sarif", "--base=HEAD"), &log); err != nil {
				t.Fatal(err)
			}
			if err := sarif.Validate(log); err != nil {
				t.Error(err)
			}
		})
	}
}

func contentOf(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// plant adds a module that breaks every rule, some of them against the repository's own modules.
func plant(t *testing.T, root string) {
	text := string(contentOf(t, root, archcheck.PolicyFile))
	policy, err := domain.ParsePolicy([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(policy.Modules, func(m *domain.Module) bool {
		files, _ := filepath.Glob(filepath.Join(root, m.Roots[0], "*.go"))
		return files != nil && m.Roots[0] != "." && !m.CompositionRoot
	})
	victim, base := policy.Modules[i], modfile.ModulePath(contentOf(t, root, "go.mod"))
	if roots := "    roots: [" + victim.Roots[0] + "]\n"; victim.PublicEntrypoints == nil {
		text = strings.Replace(text, roots, roots+"    publicEntrypoints: ["+victim.Roots[0]+"]\n", 1)
	}
	// A module at the top would own the stray file.
	text = regexp.MustCompile(`(?s)roots: \[\.\].*?\n\n`).ReplaceAllString(text, "roots: [planted/top]\n\n")
	text = regexp.MustCompile(`(?s)global:.*`).ReplaceAllString(text, `  - id: planted
    roots: [planted/a]
    requires: [spare]
    publicEntrypoints: [planted/a/contract]
    layers: {domain: domain, app: app}
    layerOrder: [domain, app]
    thirdParty: []
  - {id: spare, roots: [planted/spare]}
global: {maxFileLines: 3000, maxContractLines: 2000, maxPublicMethods: 12}
exceptions: [{rule: cycle, paths: [planted], reason: a trial, expires: 2020-01-01}]
`)
	for name, content := range map[string]string{
		archcheck.PolicyFile:       text,
		"planted/stray.go":         "package stray",
		"planted/top/t.go":         "package top",
		"planted/spare/s.go":       "package spare\nimport (",
		"planted/a/app/a.go":       "package app\ntype T struct{}" + strings.Repeat("\n", 3001),
		"planted/a/domain/d_js.go": `package domain; import (_ "os"; _ "y.com/lib"; _ "ROOT/planted/a/app"; _ "ROOT/` + victim.Roots[0] + `/private")`,
		"planted/a/contract/c.go": `package a; import ("reflect"; "ROOT/planted/a/app"); type I interface{ reflect.Type }; func F() app.T` +
			strings.Repeat("\n", 2001),
		victim.Roots[0] + "/planted/back.go": `package planted; import _ "ROOT/planted/a/contract"`,
	} {
		name = filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(content, "ROOT", base)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
