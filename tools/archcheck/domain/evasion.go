package domain

import (
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// Evasions lists how the overlay, which the tree must already hold, keeps code from the rules. Each is
// lawful, so none is a violation; they have that form so that two states can be compared.
func (t *Tree) Evasions(overlay archcheck.Overlay) []protocol.Violation {
	var all []protocol.Violation
	add := func(name, identity string, size int, format string, args ...any) {
		all = append(all, finding{file: name, identity: name + identity, size: size, message: name + " " + fmt.Sprintf(format, args...)}.violation("evasion"))
	}
	for _, name := range slices.Sorted(maps.Keys(overlay)) {
		f, src, dir := t.files[name], overlay[name], path.Dir(name)
		switch {
		case src == nil:
		case path.Base(name) == "go.mod":
			for _, pattern := range t.goMods[dir].ignores {
				add(name, pattern, 0, "has the checker ignore %s", pattern)
			}
		case f == nil && !program(src):
			for _, v := range t.hiddenIn(readSource(name, t.policy.Place(dir), src, header{after: readHeader(src).after})) {
				add(name, v.Fingerprint, v.Size, "escapes %s by a build tag (%s)", v.Rule, v.Message)
			}
		case f != nil && f.Generated:
			plain := *f
			plain.Generated = false
			for _, v := range archcheck.Worse(t.hiddenIn(f), t.hiddenIn(&plain)) {
				add(name, v.Fingerprint, v.Size, "escapes %s by a \"Code generated\" header (%s)", v.Rule, v.Message)
			}
			// A short file counts too: a command could grow it later, and would then pass for its generator.
			if f.Place.Checked && min(t.policy.fileCap(f), t.policy.contractCap(f)) != NoCap {
				add(name, "", 0, `gains a "Code generated" header, which lifts the cap on its lines`)
			}
		}
		if f == nil || f.Test() {
			continue
		}
		// Go leaves these folders out of ./..., but builds them for whoever imports them.
		for _, imported := range f.Imports {
			to, local := t.goMods.resolve(t.goMods.Of(dir), imported.Name)
			if local && to != "." && (slices.ContainsFunc(strings.Split(to, "/"), goSkips) || t.goMods.Of(to).Ignores(to)) {
				add(name, to, 0, "imports %s, a folder that the checker does not read", to)
			}
		}
	}
	return all
}

// exempt says which files are generated, and what they would be reported for otherwise.
func (t *Tree) exempt() (generated map[string]bool, hidden []protocol.Violation) {
	generated = make(map[string]bool, len(t.files))
	var long []*File
	for name, f := range t.files {
		if generated[name] = f.Generated; f.Generated && f.Lines > min(t.policy.fileCap(f), t.policy.contractCap(f)) {
			long = append(long, &File{Path: name, Place: f.Place, Lines: f.Lines})
		}
	}
	if long == nil {
		return generated, nil
	}
	return generated, slices.DeleteFunc(t.Violations(long, nil), func(v protocol.Violation) bool {
		return v.Rule != maxFileLines.ID && v.Rule != maxContractLines.ID
	})
}

// hiddenIn returns what f alone would be reported for if the rules saw it.
func (t *Tree) hiddenIn(f *File) []protocol.Violation {
	return slices.DeleteFunc(t.Violations([]*File{f}, nil), func(v protocol.Violation) bool { return v.File != f.Path })
}

// program holds for a script that is run by its file name, which nothing can import.
func program(src []byte) bool {
	file, err := parser.ParseFile(token.NewFileSet(), "", src, parser.PackageClauseOnly)
	return err == nil && file.Name.Name == "main"
}
