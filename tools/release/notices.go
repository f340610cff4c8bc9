package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	licenceName = regexp.MustCompile(`(?i)(^|[-_.])((un)?licen[cs]es?|copying)($|[-_.])`)
	// noticeName matches what must go along with a licence, and is none by itself.
	noticeName = regexp.MustCompile(`(?i)^(notice|patents|copyright)($|[-_.])`)
)

// linked is a package as go list describes it.
type linked struct {
	Dir, ImportPath, Root string
	EmbedFiles            []string
	// Module is nil in the standard library.
	Module *struct {
		Path, Version, Dir string
		Main               bool
	}
}

// notices is the text of each licence of what the programs link or embed, on any target.
func (s source) notices() ([]byte, error) {
	files := map[string]string{} // a heading to the path of its text
	for _, t := range targets {
		listing, err := s.goTool(t, "list", "-deps", "-json=Dir,ImportPath,Root,EmbedFiles,Module", "./cmd/...")
		if err != nil {
			return nil, err
		}
		for packages := json.NewDecoder(bytes.NewReader(listing)); packages.More(); {
			var p linked
			if err := packages.Decode(&p); err != nil {
				return nil, fmt.Errorf("read the packages of %s: %w", t, err)
			}
			if err := p.addLicences(files); err != nil {
				return nil, err
			}
		}
	}
	out := bytes.NewBufferString("Lintel's programs contain the following software, under these licences.\n")
	for _, heading := range slices.Sorted(maps.Keys(files)) {
		text, err := os.ReadFile(files[heading])
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(out, "\n%s\n%s\n%[1]s\n\n%[3]s\n", strings.Repeat("=", 80), heading, bytes.TrimRight(text, "\r\n"))
	}
	return out.Bytes(), nil
}

// addLicences takes those that the package embeds, as the web page's bundle does for its own dependencies,
// and those in each folder from the package's up to its module's.
func (p linked) addLicences(files map[string]string) error {
	owner, top := "Go", p.Root
	if p.Module != nil {
		owner, top = strings.TrimSpace(p.Module.Path+" "+p.Module.Version), p.Module.Dir
	}
	add := func(path string) {
		files[owner+": "+filepath.ToSlash(path[len(top)+1:])] = path
	}
	for _, name := range p.EmbedFiles {
		if licenceName.MatchString(filepath.Base(name)) {
			add(filepath.Join(p.Dir, name))
		}
	}
	if p.Module != nil && p.Module.Main {
		return nil
	}
	licensed := false
	for dir := p.Dir; len(dir) >= len(top); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := entry.Name()
			isLicence := licenceName.MatchString(name)
			if !entry.IsDir() && filepath.Ext(name) != ".go" && (isLicence || noticeName.MatchString(name)) {
				add(filepath.Join(dir, name))
				licensed = licensed || isLicence
			}
		}
	}
	if !licensed {
		return fmt.Errorf("%s has no licence file for its package %s, so it cannot be shipped", owner, p.ImportPath)
	}
	return nil
}
