//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	policies "github.com/lintel/lintel/modules/governance/adapters"
	gates "github.com/lintel/lintel/modules/governance/app"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	checkers "github.com/lintel/lintel/tools/archcheck/adapters"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// BenchmarkArchcheckImports has the import and size rules on, and no cache.
func BenchmarkArchcheckImports(b *testing.B) {
	for _, name := range []string{"caddy", "cmd", "moby"} {
		b.Run(name, func(b *testing.B) { governedTree(b, name, false).race(b, 5, false, false) })
	}
}

// BenchmarkArchcheckTypesCached adds the type rules.
func BenchmarkArchcheckTypesCached(b *testing.B) {
	for _, name := range []string{"caddy", "cmd", "moby"} {
		b.Run(name, func(b *testing.B) { governedTree(b, name, true).race(b, 5, true, false) })
	}
}

// BenchmarkArchcheckTypesUncached is beside deepScan, which keeps the build cache that its first run warms.
func BenchmarkArchcheckTypesUncached(b *testing.B) {
	governedTree(b, "caddy", true).race(b, 1, false, true)
}

// BenchmarkArchcheckGate judges one edit outside a contract in moby, after the scan that begins a turn.
func BenchmarkArchcheckGate(b *testing.B) {
	tree := governedTree(b, "moby", false)
	gate := gates.New(policies.Disk{Home: b.TempDir()}, checkers.Open, patches.New(), func() bool { return false })
	file := filepath.Join(tree.root, "daemon", "create.go")
	before, err := os.ReadFile(file)
	must(b, err)
	after := bytes.Replace(before, []byte("import ("), []byte(`import (_ "github.com/moby/moby/v2/cmd/dockerd"`), 1)
	edit := tools.Action{Plan: patch.Plan{Dir: tree.root, Changes: []patch.Change{{Path: file, Before: &patch.File{Data: before}, After: &patch.File{Data: after}}}}}
	var times []float64
	turn, began := tools.Turn{ID: "turn", Setup: protocol.Setup{Cwd: tree.root}}, time.Now()
	gate.Begin(b.Context(), turn)
	gate.Begin(b.Context(), turn) // waits for the scan, which in a real turn overlaps the model's reply
	b.ReportMetric(ms(time.Since(began)), "scan-ms")
	for range 101 {
		began := time.Now()
		ruling := gate.Judge(b.Context(), turn, edit)
		if times = append(times, ms(time.Since(began))); len(ruling.Violations) == 0 {
			b.Fatalf("the gate let the edit pass: %+v", ruling)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[0], "first-edit-ms")
	b.ReportMetric(median(times[1:]), "lintel-ms")
}

// BenchmarkArchcheckCommands runs the other commands, with type rules and a warm cache, in a git repository
// where one file has changed. go-arch-lint's graph is no peer, since it also lays out a picture.
func BenchmarkArchcheckCommands(b *testing.B) {
	for _, c := range [][2]string{{"caddy", "modules/caddyhttp/app.go"}, {"moby", "daemon/create.go"}} {
		name, edited := c[0], c[1]
		b.Run(name, func(b *testing.B) {
			tree, dir := governedTree(b, name, true), b.TempDir()
			must(b, os.CopyFS(dir, os.DirFS(tree.root)))
			env := checkerEnv(b, b.TempDir())
			timed := func(program string, args ...string) timing {
				return func() cost {
					cmd := exec.Command(program, args...)
					cmd.Dir, cmd.Env = dir, env
					return run(b, cmd, "")
				}
			}
			timed("sh", "-c", commitAll+" && sed -i '1s|$| // edited|' "+edited)()
			for _, args := range []string{"--changed", "--base HEAD", "graph", "report", "report --format html", "context " + edited, "baseline prune", "baseline update"} {
				b.Run(strings.TrimSuffix(args, " "+edited), func(b *testing.B) { measure(b, timed(ours(b, "archcheck"), strings.Fields(args)...), nil) })
			}
			b.Run("init", func(b *testing.B) {
				measure(b, func() cost {
					timed("rm", archcheck.PolicyFile, archcheck.BaselineFile)()
					return timed(ours(b, "archcheck"), "init")()
				}, nil)
			})
		})
	}
}

type archTree struct {
	root string
	protocol.Architecture
	testsWire bool
}

func installedTree(name string) string {
	return filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "trees", name)
}

// governedTree gives an installed tree the policy that archcheck infers, with or without its type rules.
func governedTree(b *testing.B, name string, typeRules bool) archTree {
	t := archTree{root: installedTree(name)}
	rules, err := checkers.Infer(b.Context(), t.root)
	must(b, err)
	capLine := regexp.MustCompile(`(?m)^  maxPublicMethods:.*\n`)
	if !typeRules {
		rules.Policy = append(capLine.ReplaceAll(rules.Policy, nil), "  forbidContractLeaks: false\n"...)
	} else if !capLine.Match(rules.Policy) {
		b.Fatalf("the contracts of %s cannot be measured", name)
	}
	if typeRules && !bytes.Contains(rules.Policy, []byte("publicEntrypoints")) {
		rules.Policy = withContracts(t.root, rules.Policy)
	}
	checker, err := checkers.Open(t.root, archcheck.Rules{Policy: rules.Policy})
	must(b, err)
	t.Architecture, err = checker.Describe(b.Context())
	must(b, err)
	t.testsWire = bytes.Contains(rules.Policy, []byte("tests: {compositionRoot: true}"))
	baseline, _ := domain.Accept(t.Violations)
	must(b, os.WriteFile(filepath.Join(t.root, archcheck.PolicyFile), rules.Policy, 0o644))
	must(b, os.WriteFile(filepath.Join(t.root, archcheck.BaselineFile), baseline.Encode(), 0o644))
	return t
}

// withContracts makes each module's top package its entrypoint, so that the type rules have work to do.
func withContracts(root string, policy []byte) []byte {
	return regexp.MustCompile(`(?m)^    roots: .*\n`).ReplaceAllFunc(policy, func(line []byte) []byte {
		dir := strings.TrimSuffix(strings.TrimPrefix(string(line), "    roots: ["), "]\n")
		if files, _ := filepath.Glob(filepath.Join(root, dir, "*.go")); files == nil {
			return line
		}
		return fmt.Appendf(nil, "%s    publicEntrypoints: [%s]\n", line, dir)
	})
}

// peerConfig says the same modules and dependencies in go-arch-lint's words.
func (t archTree) peerConfig(deepScan bool) map[string]any {
	components, deps := map[string]any{}, map[string]any{}
	for _, m := range t.Modules {
		in := path.Join(m.Roots[0], "**")
		if m.Roots[0] == "." {
			in = "."
		}
		components[m.ID] = map[string]any{"in": in}
		deps[m.ID] = map[string]any{"mayDependOn": append(slices.Clone(m.Requires), m.ID)}
		if m.CompositionRoot {
			deps[m.ID] = map[string]any{"anyProjectDeps": true}
		}
	}
	skipped := []string{"^" + regexp.QuoteMeta(t.root) + `(/.*)?/(testdata|vendor|[_.][^/]*)/`}
	if t.testsWire {
		skipped = append(skipped, `_test\.go$`)
	}
	return map[string]any{
		"version": 3, "allow": map[string]any{"depOnAnyVendor": true, "deepScan": deepScan},
		"excludeFiles": skipped, "components": components, "deps": deps,
	}
}

// checkerEnv gives the checkers a cache of their own, and leaves Go's where it is.
func checkerEnv(b *testing.B, cache string) []string {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(b, err)
	return append(os.Environ(), "XDG_CACHE_HOME="+cache, "GOCACHE="+strings.TrimSpace(string(goCache)), "GOWORK=off", "GOPROXY=off")
}

func (t archTree) race(b *testing.B, rounds int, cached, deepScan bool) {
	config, err := json.MarshalIndent(t.peerConfig(deepScan), "", " ")
	must(b, err)
	must(b, os.WriteFile(filepath.Join(t.root, ".go-arch-lint.yml"), config, 0o644))
	cache := b.TempDir()
	env := checkerEnv(b, cache)
	prepare := func(args ...string) *exec.Cmd {
		if !cached {
			must(b, os.RemoveAll(cache))
		}
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = t.root, env
		return cmd
	}
	// The peer also reads files that no build includes, and deepScan has rules of its own, so it may find fault.
	runPeer := func(wrapper ...string) float64 {
		cmd, began := prepare(append(wrapper, peer("go-arch-lint"), "check", "--json")...), time.Now()
		out, _ := cmd.Output()
		took := time.Since(began)
		var result struct {
			Payload struct {
				ModuleName        string
				ExecutionWarnings []any
			}
		}
		if err := json.Unmarshal(out, &result); err != nil || result.Payload.ModuleName == "" || len(result.Payload.ExecutionWarnings) > 0 {
			b.Fatalf("go-arch-lint did not check the tree: %.2000s", out)
		}
		return ms(took)
	}
	runOurs := func(wrapper ...string) float64 { return wall(b, prepare(append(wrapper, ours(b, "archcheck"))...)) }
	compare(b, "ms", rounds, func() float64 { return runOurs() }, func() float64 { return runPeer() })

	// Linux counts a parent's peak into that of a child that Go starts, so GNU time stands between.
	peak := func(run func(...string) float64) float64 {
		file := filepath.Join(b.TempDir(), "peak")
		run("time", "--quiet", "--format=%M", "--output="+file)
		text, err := os.ReadFile(file)
		must(b, err)
		kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
		must(b, err)
		return kilobytes * 1024 / 1e6
	}
	report(b, "MB", peak(runOurs), peak(runPeer))
}
