package adapters_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// example is a run of entries in a testdata archive: "case" (its name), "before PATH", "patch" or
// "edit", and "after PATH" or "refused". Each line of "says" stands in the refusal or the summary.
// After an entry's name, "quoted" marks a Go string, "link" a link's target, and "mode=755" a mode.
type example struct {
	name, patch, says, summary string
	edit                       *patch.Edit
	before, after              tree
	refused                    bool
}

func examples(t testing.TB) []*example {
	paths, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	var all []*example
	var e *example
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		for _, entry := range archive.Files {
			words, data, mode := strings.Fields(entry.Name), string(entry.Data), uint64(0o644)
			for _, word := range words {
				if word == "quoted" {
					data, err = strconv.Unquote(strings.TrimSpace(data))
				} else if word == "link" {
					data, mode = strings.TrimSpace(data), uint64(fs.ModeSymlink)
				} else if octal, ok := strings.CutPrefix(word, "mode="); ok {
					mode, err = strconv.ParseUint(octal, 8, 32)
				}
				must(t, err)
			}
			switch words[0] {
			case "case":
				e = &example{name: filepath.Base(path) + "/" + strings.TrimSpace(data), before: tree{}, after: tree{}}
				all = append(all, e)
			case "before":
				e.before[words[1]] = file(data, fs.FileMode(mode))
			case "after":
				e.after[words[1]] = file(data, fs.FileMode(mode))
			case "patch":
				e.patch = data
			case "edit":
				must(t, json.Unmarshal(entry.Data, &e.edit))
			case "refused":
				e.refused, e.after = true, e.before
			case "says":
				e.says = data
			case "summary":
				e.summary = data
			default:
				t.Fatalf("%s: unknown entry %q", path, entry.Name)
			}
		}
	}
	return all
}

func isRefusal(err error) bool {
	var refusal *patch.Refusal
	return errors.As(err, &refusal)
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) {
			site := patch.Site{Dir: e.before.write(t)}
			plan, err := engine.Plan(site, e.patch)
			if e.edit != nil {
				plan, err = engine.PlanEdit(site, *e.edit)
			}
			e.before.expect(t, site.Dir, fs.ModePerm)
			if isRefusal(err) != e.refused {
				t.Fatalf("refused should be %v, but the error is %v", e.refused, err)
			}
			var message string
			if e.refused {
				message = err.Error()
			} else {
				must(t, err)
				must(t, engine.Apply(plan))
				message = plan.Summary()
				e.after.expect(t, site.Dir, 0o744) // the umask decides the rest for new files
				e.before.expectGitAgrees(t, plan, e.after)
			}
			for want := range strings.SplitSeq(e.says, "\n") {
				if !strings.Contains(message, want) || e.summary != "" && message != e.summary {
					t.Errorf("message %q should say %q", message, want+e.summary)
				}
			}
		})
	}
}
