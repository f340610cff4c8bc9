package adapters

import (
	"context"
	"fmt"
	"go/token"
	"path"
	"slices"

	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

func (d *disk) Measure(ctx context.Context, contracts []domain.Contract, overlay archcheck.Overlay) ([]domain.Surface, error) {
	if len(contracts) == 0 {
		return nil, nil
	}
	v := &view{overlay: map[string][]byte{}, digests: map[string][]byte{}}
	for name, content := range overlay {
		v.overlay[d.abs(name)] = content
	}
	surfaces := make([]domain.Surface, len(contracts))
	missed := map[build][]int{}
	for i, contract := range contracts {
		var hit bool
		if surfaces[i], hit = d.cache.get(d.root, contract, v); !hit {
			b := buildOf(d.abs(path.Dir(contract.Files[0])))
			missed[b] = append(missed[b], i)
		}
	}
	for b, pending := range missed {
		l := &library{disk: d, view: v, build: b, fset: token.NewFileSet(), sources: map[string]source{}, parsed: map[string]*domain.Package{}}
		// Each pass asks the go command once, for all that the contracts were found to lack.
		for len(pending) > 0 && ctx.Err() == nil && l.err == nil {
			var wanted []string
			pending = slices.DeleteFunc(pending, func(i int) bool {
				var unlocated []string
				surfaces[i], unlocated = l.measure(contracts[i])
				wanted = append(wanted, unlocated...)
				return len(unlocated) == 0
			})
			slices.Sort(wanted)
			l.locate(ctx, slices.Compact(wanted))
		}
		if l.err != nil {
			return nil, fmt.Errorf("read the contracts' types: %w", l.err)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("read the contracts' types: %w", err)
	}
	for i, contract := range contracts {
		sources := map[string][]byte{}
		surfaces[i] = contract.Quoted(surfaces[i], func(name string) []byte {
			if sources[name] == nil {
				sources[name], _ = v.read(d.abs(name)) // without it the finding only lacks its line
			}
			return sources[name]
		})
	}
	return surfaces, nil
}

// library reads and parses each package once for the contracts of one build.
type library struct {
	disk    *disk
	view    *view
	build   build
	fset    *token.FileSet
	sources map[string]source // of the packages outside the tree that have been looked for
	parsed  map[string]*domain.Package
	err     error
}

// measure returns the final surface, or else the packages to locate before trying again.
func (l *library) measure(contract domain.Contract) (_ domain.Surface, unlocated []string) {
	surface, read, lacking := contract.Measure(l.fset, l.open)
	for _, key := range lacking {
		_, sought := l.sources[key]
		if dir, local := domain.LocalFolder(key); local {
			surface.Unchecked = fmt.Sprintf("it needs the package in %s, which has no Go file; write or generate it", dir)
		} else if sought {
			surface.Unchecked = l.sources[key].absent
		} else {
			unlocated = append(unlocated, key)
		}
	}
	if contract.Decided(surface) {
		surface.Unchecked = ""
	}
	if len(lacking) == 0 && l.err == nil {
		inputs := l.build.inputs()
		for _, key := range read {
			if dir, local := domain.LocalFolder(key); local {
				inputs = append(inputs, l.disk.abs(dir))
			}
			inputs = append(inputs, l.sources[key].inputs...)
		}
		l.disk.cache.put(l.disk.root, contract, surface, inputs, l.view)
	}
	return surface, unlocated
}

// open is a domain.Library.
func (l *library) open(key string, names []string) *domain.Package {
	id := fmt.Sprint(key, names)
	if l.parsed[id] != nil {
		return l.parsed[id]
	}
	files := l.sources[key].files
	if dir, local := domain.LocalFolder(key); local && names == nil {
		files = l.view.goFiles(l.disk.abs(dir))
	}
	pkg := &domain.Package{}
	add := func(name, file string) {
		if src, err := l.view.read(file); err != nil {
			l.err = err
		} else if src != nil {
			pkg.Add(l.fset, name, src)
		}
	}
	for _, name := range names {
		add(name, l.disk.abs(name))
	}
	for _, file := range files {
		add(file, file)
	}
	if pkg.Empty() {
		return nil
	}
	l.parsed[id] = pkg
	return pkg
}
