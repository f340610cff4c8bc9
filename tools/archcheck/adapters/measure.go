package adapters

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"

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
	var missed []int
	var folders []string
	for i, contract := range contracts {
		var hit bool
		if surfaces[i], hit = d.cache.get(d.root, contract, v); !hit {
			missed = append(missed, i)
			for _, name := range contract.Files {
				folders = append(folders, d.abs(path.Dir(name)))
			}
		}
	}
	slices.Sort(folders)
	loaded := loadPackages(ctx, slices.Compact(folders), v)
	if err := ctx.Err(); err != nil {
		return nil, fmt.Errorf("load the contracts' types: %w", err)
	}
	for _, i := range missed {
		surface, inputs, err := d.measure(contracts[i], loaded, v)
		if err != nil {
			surface = domain.Surface{Module: contracts[i].Module.ID, Unchecked: err.Error()}
		} else if !surface.Partial {
			d.cache.put(d.root, contracts[i], surface, inputs, v)
		}
		surfaces[i] = surface
	}
	return surfaces, nil
}

// measure also returns the files and folders on which the surface depends.
func (d *disk) measure(contract domain.Contract, loaded map[string]*loadedPackage, v *view) (domain.Surface, []string, error) {
	surface := domain.Surface{Module: contract.Module.ID}
	byFolder := map[string][]string{}
	for _, name := range contract.Files {
		byFolder[d.abs(path.Dir(name))] = append(byFolder[d.abs(path.Dir(name))], name)
	}
	var inputs []string
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		pkg := loaded[folder]
		if pkg.err != nil {
			return surface, nil, pkg.err
		}
		inputs = append(append(inputs, folder), pkg.inputs...)
		if err := d.countPackage(&surface, byFolder[folder], pkg, v); err != nil {
			return surface, nil, err
		}
	}
	slices.SortFunc(surface.Members, func(a, b domain.Member) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	slices.Sort(inputs)
	return surface, slices.Compact(inputs), nil
}

// countPackage checks the files of all platforms together against the imports that go/packages
// loaded, since go/packages itself leaves out those of other platforms. Type errors are tolerated.
func (d *disk) countPackage(surface *domain.Surface, names []string, pkg *loadedPackage, v *view) error {
	fset := token.NewFileSet()
	var files []*ast.File
	missing := pkg.missing
	for _, name := range names {
		src, err := v.read(d.abs(name))
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(fset, name, string(src), parser.AllErrors|parser.SkipObjectResolution)
		surface.Partial = surface.Partial || err != nil
		if file.Name.Name == "" {
			continue
		}
		files = append(files, file)
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); missing == "" && pkg.types[imported] == nil && imported != "C" && err == nil {
				missing = imported
			}
		}
	}
	config := types.Config{Importer: pkg, IgnoreFuncBodies: true, FakeImportC: true, Error: func(error) {}}
	checked, _ := config.Check(path.Dir(names[0]), fset, files, nil)
	complete := domain.Members(checked, func(name string, at token.Pos) {
		position := fset.PositionFor(at, false)
		surface.Members = append(surface.Members, domain.Member{Name: name, File: position.Filename, Line: position.Line})
	})
	if !complete && missing != "" {
		return fmt.Errorf("package %s is not available, and archcheck never downloads; check the import, or run \"go mod download\" in %s", missing, path.Dir(names[0]))
	}
	surface.Partial = surface.Partial || !complete
	return nil
}
