package adapters_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/patch/app"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

func update(path, body string) string {
	return "*** Begin Patch\n*** Update File: " + path + "\n" + body + "*** End Patch\n"
}

// oneFile is a disk on which every path holds this text.
type oneFile string

func (oneFile) Spell(path string) (string, error)  { return path, nil }
func (oneFile) Link(string) (string, bool)         { return "", false }
func (oneFile) NewFileMode() fs.FileMode           { return 0o644 }
func (o oneFile) Read(string) (*patch.File, error) { return file(string(o), 0o644), nil }

var anywhere = patch.Site{Dir: os.TempDir()}

// goSources returns the lines of some of the Go distribution's files.
func goSources(t testing.TB) [][]string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	var sources [][]string
	for _, pattern := range []string{"net/http/*.go", "go/*/*.go", "encoding/*/*.go", "os/*.go", "text/*/*.go"} {
		paths, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", pattern))
		must(t, err)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			must(t, err)
			if lines := slices.Collect(strings.Lines(string(data))); len(lines) > 100 && len(data) < 100_000 {
				sources = append(sources, lines)
			}
		}
	}
	if len(sources) < 100 {
		t.Fatalf("only %d source files under %s", len(sources), root)
	}
	return sources
}

// change replaces the lines [from, to), and is sent with the context [first, last).
type change struct {
	first, from, to, last int
	with                  []string
}

func randomChanges(r *rand.Rand, lines []string, count int) (changes []change, result string) {
	done, part := 0, len(lines)/count
	for i := range count {
		c := change{from: i*part + 3 + r.IntN(part-9)}
		c.to = c.from + r.IntN(3)
		c.first, c.last = c.from-1-r.IntN(3), c.to+1+r.IntN(3)
		model := lines[c.from]
		indent := model[:len(model)-len(strings.TrimLeft(model, "\t"))]
		for n := r.IntN(3); n > 0 || c.from == c.to && c.with == nil; n-- {
			c.with = append(c.with, fmt.Sprintf("%s%schanged(%d)\n", indent, strings.Repeat("\t", len(c.with)), r.Int()))
		}
		changes = append(changes, c)
		result += strings.Join(lines[done:c.from], "") + strings.Join(c.with, "")
		done = c.to
	}
	return changes, result + strings.Join(lines[done:], "")
}

// style is one way in which a writer sends changes.
type style struct {
	hunks         int
	opener        func(lines []string, c change) string
	spaces, typed bool // indentation as four spaces; as an Edit
	crlf          bool // the file has CRLF endings
}

func (s style) plan(lines []string, changes []change) (patch.Plan, error) {
	// A hunk without an indented old line matches exactly, and its new lines rightly go in as sent.
	s.spaces = s.spaces && strings.Contains("\n"+strings.Join(lines[changes[0].first:changes[0].last], ""), "\n\t")
	send := func(prefix string, lines []string) (sent string) {
		for _, l := range lines {
			if code := strings.TrimLeft(l, "\t"); s.spaces {
				l = strings.Repeat("    ", len(l)-len(code)) + code
			}
			sent += prefix + l
		}
		return sent
	}
	planner := app.Planner{Disk: oneFile(s.stored(strings.Join(lines, "")))}
	body := ""
	for _, c := range changes {
		if s.typed {
			with := slices.Concat(lines[c.first:c.from], c.with, lines[c.to:c.last])
			return planner.PlanEdit(anywhere, patch.Edit{Path: "f", Old: send("", lines[c.first:c.last]), New: send("", with)})
		}
		body += "@@"
		if s.opener != nil {
			body += s.opener(lines, c)
		}
		body += "\n" + send(" ", lines[c.first:c.from]) + send("-", lines[c.from:c.to]) + send("+", c.with) + send(" ", lines[c.to:c.last])
	}
	return planner.Plan(anywhere, update("f", body))
}

func (s style) stored(text string) string {
	if s.crlf {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func enclosingFunction(lines []string, c change) string {
	for i := c.from - 1; i >= 0 && lines[i] != "}\n"; i-- {
		if strings.HasPrefix(lines[i], "func ") && strings.HasSuffix(lines[i], "{\n") {
			return " " + strings.TrimSpace(lines[i])
		}
	}
	return ""
}

func lineNumbers(_ []string, c change) string {
	return fmt.Sprintf(" -%d,%d +%[1]d,%[2]d @@", c.first+1, c.last-c.first)
}

func TestEditsOfRealSourceAreExactOrRefused(t *testing.T) {
	const rounds = 1500
	sources := goSources(t)
	for name, s := range map[string]style{
		"bare": {hunks: 1}, "anchored": {hunks: 2, opener: enclosingFunction}, "numbered": {hunks: 4, opener: lineNumbers},
		"crlf": {hunks: 1, crlf: true}, "spaces": {hunks: 1, spaces: true},
		"edit": {hunks: 1, typed: true, crlf: true}, "edit with spaces": {hunks: 1, typed: true, spaces: true},
	} {
		t.Run(name, func(t *testing.T) {
			r, applied := rand.New(rand.NewPCG(1, uint64(len(name)))), 0
			for range rounds {
				lines := sources[r.IntN(len(sources))]
				changes, want := randomChanges(r, lines, s.hunks)
				plan, err := s.plan(lines, changes)
				if isRefusal(err) {
					continue
				}
				must(t, err)
				if applied++; string(plan.Changes[0].After.Data) != s.stored(want) {
					c := changes[0]
					t.Errorf("line %d of %q should become %q, but:\n%s", c.from+1, lines[c.first:c.last], c.with, engine.Describe(plan)[0].Diff)
				}
			}
			if t.Logf("%d of %d applied", applied, rounds); applied < rounds*9/10 {
				t.Fail()
			}
		})
	}
}

func TestGitAppliesTheDiffOfAnyTwoTexts(t *testing.T) {
	sources, r := goSources(t), rand.New(rand.NewPCG(2, 2))
	before, after := tree{}, tree{}
	for i := range 60 {
		lines := slices.Clone(sources[r.IntN(len(sources))])
		if i%4 == 0 { // no line is unique
			for k := range lines {
				lines[k] = fmt.Sprintln(r.IntN(3))
			}
		}
		_, changed := randomChanges(r, lines, 1+r.IntN(len(lines)/10))
		if i%3 == 0 {
			changed = strings.TrimSpace(strings.Join(sources[r.IntN(len(sources))], ""))
		}
		before[fmt.Sprint(i)], after[fmt.Sprint(i)] = file(strings.Join(lines, ""), 0o644), file(changed, 0o644)
	}
	before.expectGitAgrees(t, before.planTo(after, anywhere.Dir), after)
}

func TestSyntaxErrorsAgreeWithAWholeParse(t *testing.T) {
	sources, r := goSources(t), rand.New(rand.NewPCG(3, 3))
	for range 400 {
		lines := sources[r.IntN(len(sources))]
		at := r.IntN(len(lines))
		with := []string{"", "}", "`", "/*", "*/", "x := 1", "import \"a\"", "func f() {"}[r.IntN(8)]
		body := fmt.Sprintf("@@ -%d +%[1]d @@\n-%s+%s \n", at+1, lines[at], with)
		plan, err := app.Planner{Disk: oneFile(strings.Join(lines, ""))}.Plan(anywhere, update("f.go", body))
		must(t, err)
		_, err = parser.ParseFile(token.NewFileSet(), "", plan.Changes[0].After.Data, parser.SkipObjectResolution)
		if strings.Contains(plan.Summary(), "syntax error") != (err != nil) {
			t.Errorf("after %q the parser says %v, but the summary is %q", body, err, plan.Summary())
		}
	}
}

func FuzzPlan(f *testing.F) {
	for _, e := range examples(f) {
		if before := e.before["f"]; before != nil {
			f.Add(string(before.Data), e.patch)
		}
	}
	f.Fuzz(func(t *testing.T, content, source string) {
		planner := app.Planner{Disk: oneFile(content)}
		old, with, _ := strings.Cut(source, "+")
		plan, planErr := planner.Plan(anywhere, source)
		edit, editErr := planner.PlanEdit(anywhere, patch.Edit{Path: "f.go", Old: old, New: with, All: len(with)%2 == 0})
		if planErr != nil && !isRefusal(planErr) || editErr != nil && !isRefusal(editErr) {
			t.Fatalf("errors that are no refusals: %v, %v", planErr, editErr)
		}
		for _, u := range append(engine.Describe(plan), engine.Describe(edit)...) {
			if u.Diff != "" && !strings.HasSuffix(u.Diff, "\n") {
				t.Fatalf("a diff that cannot be joined to another: %q", u.Diff)
			}
		}
	})
}
