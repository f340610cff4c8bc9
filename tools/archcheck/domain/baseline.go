package domain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// Baseline holds the accepted violations by fingerprint.
type Baseline map[string]Entry

// Entry is a violation as the baseline file records it: without its line, so that the file stays
// the same when code moves.
type Entry struct {
	Fingerprint string `json:"fingerprint"`
	Rule        string `json:"rule"`
	File        string `json:"file"`
	Module      string `json:"module"`
	Message     string `json:"message"`
	Size        int    `json:"size,omitempty"` // the ceiling
}

// ParseBaseline reads a baseline file; nil is an empty baseline. Every error has protocol.CodeInvalid.
func ParseBaseline(data []byte) (Baseline, error) {
	baseline := Baseline{}
	if data == nil {
		return baseline, nil
	}
	text := plainText(data)
	if line := mergeMarker(text); line > 0 {
		return nil, invalid(archcheck.BaselineFile, line, "a merge conflict is not resolved; keep the entries of both sides, delete the markers, then run \"archcheck baseline prune\"")
	}
	const restore = `restore the file from version control, or delete it and run "archcheck baseline update"`
	var file struct {
		Version    int     `json:"version"`
		Violations []Entry `json:"violations"`
	}
	if err := json.Unmarshal(text, &file); err != nil {
		var offset int64
		var syntax *json.SyntaxError
		var mistyped *json.UnmarshalTypeError
		if errors.As(err, &syntax) {
			offset = syntax.Offset
		} else if errors.As(err, &mistyped) {
			offset, err = mistyped.Offset, errors.New("a JSON "+mistyped.Value+" does not fit here")
		}
		return nil, invalid(archcheck.BaselineFile, 1+bytes.Count(text[:offset], []byte("\n")), "%v; %s", err, restore)
	}
	if file.Version != 1 {
		return nil, invalid(archcheck.BaselineFile, 1, "the version is not 1; %s", restore)
	}
	for i, entry := range file.Violations {
		if entry.Fingerprint == "" {
			return nil, invalid(archcheck.BaselineFile, 1, "entry %d has no fingerprint; %s", i+1, restore)
		}
		// A merge can leave an entry twice; the lower ceiling holds.
		if twin, twice := baseline[entry.Fingerprint]; !twice || entry.Size < twin.Size {
			baseline[entry.Fingerprint] = entry
		}
	}
	return baseline, nil
}

// Accept returns the baseline that covers exactly the violations, and those that none can cover.
func Accept(violations []protocol.Violation) (baseline Baseline, refused []protocol.Violation) {
	baseline = Baseline{}
	for _, v := range violations {
		if firm(v.Rule) {
			refused = append(refused, v)
		} else {
			baseline[v.Fingerprint] = Entry{v.Fingerprint, v.Rule, v.File, v.Module, v.Message, v.Size}
		}
	}
	return baseline, refused
}

func (b Baseline) sorted() []Entry {
	return slices.SortedFunc(maps.Values(b), func(x, y Entry) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.Fingerprint, y.Fingerprint))
	})
}

// Encode gives each entry a line, in a fixed order, so that branches merge well.
func (b Baseline) Encode() []byte {
	out := bytes.NewBufferString(`{"version": 1, "violations": [`)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for i, entry := range b.sorted() {
		if i > 0 {
			out.Truncate(out.Len() - 1)
			out.WriteByte(',')
		}
		out.WriteString("\n  ")
		_ = encoder.Encode(entry) // strings and numbers always encode
	}
	out.WriteString("]}\n")
	return out.Bytes()
}

// Covers reports whether v is accepted and within its ceiling.
func (b Baseline) Covers(v protocol.Violation) bool {
	entry, known := b[v.Fingerprint]
	return known && v.Size <= entry.Size && !firm(v.Rule)
}

// Uncovered returns the violations that b does not cover. One that has outgrown its entry says by how
// much, since the cap that it names is not the one that binds it.
func (b Baseline) Uncovered(violations []protocol.Violation) (rest []protocol.Violation) {
	for _, v := range violations {
		if b.Covers(v) {
			continue
		}
		if ceiling := b[v.Fingerprint].Size; ceiling > 0 {
			v.Fix = fmt.Sprintf("the baseline holds it to %d, so it is %d over: %s", ceiling, v.Size-ceiling, v.Fix)
			if v.Rule == maxFileLines.ID || v.Rule == maxContractLines.ID {
				v.Line = ceiling + 1
			}
		}
		rest = append(rest, v)
	}
	return rest
}

// Judge sorts the violations of the whole tree. An entry that broken code or a missing tool could
// be hiding is neither stale nor lowered.
func (b Baseline) Judge(t *Tree, surfaces []Surface) archcheck.Report {
	files := t.Files()
	anyBroken := slices.ContainsFunc(files, func(f *File) bool { return f.Broken != nil })
	unsure := func(entry Entry) bool {
		switch entry.Rule {
		case cycle.ID:
			return anyBroken
		case maxPublicMethods.ID, contractLeak.ID:
			return slices.ContainsFunc(surfaces, func(s Surface) bool {
				return s.Module == entry.Module && (s.Partial || s.Unchecked != "")
			})
		}
		return entry.Size == 0 && t.files[entry.File] != nil && t.files[entry.File].Partial
	}
	report := EmptyReport(surfaces)
	report.Misfit, report.Advice = t.Misfit(), t.advice()
	report.Generated, report.Exempt = t.exempt()
	report.Exempt = slices.DeleteFunc(report.Exempt, b.Covers)
	unmatched := maps.Clone(b)
	found := t.Violations(files, surfaces)
	report.Violations = append(report.Violations, b.Uncovered(found)...)
	for _, v := range found {
		delete(unmatched, v.Fingerprint)
		if !b.Covers(v) {
			continue
		}
		if entry := b[v.Fingerprint]; unsure(entry) {
			v.Size = entry.Size
		}
		report.Baselined = append(report.Baselined, v)
	}
	for _, entry := range unmatched.sorted() {
		if !unsure(entry) {
			report.Stale = append(report.Stale, protocol.Violation{
				Rule: entry.Rule, File: entry.File, Line: 1, Module: entry.Module, Message: plaintext.InertLine(entry.Message),
				Fix: `this is mended; run "archcheck baseline prune" to drop its entry`, Fingerprint: entry.Fingerprint, Size: entry.Size,
			})
		}
	}
	return report
}

// EmptyReport has no violations yet, in lists that encode as [], and names the surfaces that went unmeasured.
func EmptyReport(surfaces []Surface) archcheck.Report {
	report := archcheck.Report{Violations: []protocol.Violation{}, Baselined: []protocol.Violation{}, Stale: []protocol.Violation{}}
	for _, s := range surfaces {
		if s.Unchecked != "" {
			report.Unchecked = append(report.Unchecked, s.Excuse())
		}
	}
	return report
}

// Pruned returns the baseline without the stale entries and with lowered ceilings, and how many entries differ.
func (b Baseline) Pruned(report archcheck.Report) (pruned Baseline, changed int) {
	pruned = maps.Clone(b)
	for _, v := range report.Stale {
		delete(pruned, v.Fingerprint)
	}
	changed = len(b) - len(pruned)
	for _, v := range report.Baselined {
		if entry, known := pruned[v.Fingerprint]; known && v.Size < entry.Size {
			entry.Size, entry.Message = v.Size, v.Message
			pruned[v.Fingerprint] = entry
			changed++
		}
	}
	return pruned, changed
}

// Narrowed keeps what the report says of the changed files, and what the change has caused elsewhere.
// Rules that have changed bear on every file.
func Narrowed(report archcheck.Report, change protocol.ArchitectureChange) archcheck.Report {
	files, caused := map[string]bool{}, map[string]bool{}
	for _, name := range change.Files {
		files[path.Clean(name)] = true
	}
	for _, v := range change.Violations {
		caused[v.Fingerprint] = true
	}
	if files[archcheck.PolicyFile] || files[archcheck.BaselineFile] {
		return report
	}
	for _, list := range []*[]protocol.Violation{&report.Violations, &report.Baselined, &report.Stale, &report.Advice} {
		*list = slices.DeleteFunc(slices.Clone(*list), func(v protocol.Violation) bool {
			name := v.File
			for name != "." && !files[name] { // git names only the folder of a submodule or a nested repository
				name = path.Dir(name)
			}
			return !files[name] && !caused[v.Fingerprint] && v.Rule != expiredException.ID
		})
	}
	return report
}
