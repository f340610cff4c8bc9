package adapters

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/tools/go/packages"
)

// source is where a package outside the tree is found.
type source struct {
	files  []string
	inputs []string // the folders and files, if they can change under the same version
	absent string   // why there are no files
}

// build is a Go module's folder, and the go.work that applies to it or "off".
type build struct{ dir, work string }

// buildOf uses the nearest go.work only if it lists the folder's module; the go command would refuse otherwise.
func buildOf(folder string) build {
	dir := findUp(folder, "go.mod")
	if home := findUp(folder, "go.work"); home != "" {
		name := filepath.Join(home, "go.work")
		data, _ := readIfPresent(name)
		work, err := modfile.ParseWork(name, data, nil)
		if err != nil || slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
			return filepath.Join(home, use.Path) == dir || filepath.Clean(use.Path) == dir
		}) {
			return build{dir, name}
		}
	}
	return build{dir, "off"}
}

// inputs are the files that choose the versions of dependencies.
func (b build) inputs() []string {
	inputs := []string{filepath.Join(b.dir, "go.mod")}
	if b.work != "off" {
		inputs = append(inputs, b.work, b.work+".sum")
	}
	return inputs
}

// locate gives each import path a source. The standard library is sought apart from the module, so
// that it is found even if the module wants a newer Go, or dependencies that are not there.
func (l *library) locate(ctx context.Context, importPaths []string) {
	var standard []string
	for _, importPath := range importPaths {
		l.sources[importPath] = source{absent: fmt.Sprintf(
			"package %s is not available, and archcheck never downloads; check the import, or run \"go mod download\" in %s", importPath, l.build.dir)}
		if first, _, _ := strings.Cut(importPath, "/"); !strings.Contains(first, ".") {
			standard = append(standard, importPath)
		}
	}
	l.list(ctx, standard, "GO111MODULE=off", "GOWORK=off", "GOPATH="+os.DevNull)
	l.list(ctx, slices.DeleteFunc(importPaths, func(importPath string) bool { return l.sources[importPath].absent == "" }),
		"GO111MODULE=on", "GOWORK="+l.build.work)
}

func (l *library) list(ctx context.Context, importPaths []string, env ...string) {
	// The import lines may be a model's, and the go command would take some of them for patterns, paths or flags.
	importPaths = slices.DeleteFunc(slices.Clone(importPaths), func(importPath string) bool {
		return module.CheckImportPath(importPath) != nil || strings.Contains(importPath, "...") ||
			slices.Contains([]string{"all", "std", "cmd", "tool", "work"}, importPath)
	})
	if len(importPaths) == 0 {
		return
	}
	fail := func(why string) {
		for _, importPath := range importPaths {
			l.sources[importPath] = source{absent: why}
		}
	}
	if _, err := exec.LookPath("go"); err != nil {
		fail("there is no go command on PATH; install Go")
		return
	}
	overlay := map[string][]byte{}
	for name, content := range l.view.overlay {
		if filepath.Base(name) == "go.mod" && content != nil {
			overlay[name] = content
		}
	}
	found, err := packages.Load(&packages.Config{
		Context: ctx, Dir: l.build.dir, Overlay: overlay,
		// This mode only finds files: nothing is compiled.
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedModule,
		// Nothing is downloaded, a toolchain or a private module included; go.mod is not rewritten; no git, C compiler or driver runs.
		Env: slices.Concat(os.Environ(), env, []string{
			"GOPROXY=off", "GONOPROXY=none", "GOSUMDB=off", "GOVCS=*:off", "GOTOOLCHAIN=local",
			"GOFLAGS=-buildvcs=false", "CGO_ENABLED=0", "GOPACKAGESDRIVER=off",
		}),
	}, importPaths...)
	if err != nil {
		fail("the go command failed: " + strings.Join(strings.Fields(err.Error()), " "))
	}
	for _, pkg := range found {
		if len(pkg.GoFiles) == 0 {
			continue
		}
		s := source{files: pkg.GoFiles}
		if m := pkg.Module; m != nil && (m.Main || m.Dir == "" || m.Replace != nil && m.Replace.Version == "") {
			s.inputs = []string{filepath.Dir(pkg.GoFiles[0])} // in the workspace, vendored, or replaced by a folder
		}
		l.sources[pkg.PkgPath] = s
	}
}
