// Package adapters reads roles from the disk, and lets subagents share sandboxes.
package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	disk "github.com/lintel/lintel/modules/disk/contract"
	"github.com/lintel/lintel/modules/subagent/domain"
)

// maxRole bounds a role's file, in bytes.
const maxRole = 256 << 10

// Shelf is a folder of role files. A plugin's has its name, and the Variables that fill in its places.
type Shelf struct {
	Dir, Plugin string
	Variables   *strings.Replacer
}

// Shelves are where roles are kept.
type Shelves struct {
	// Trusted are the files of a project that the user trusts, by their paths from its root.
	Trusted map[string][]byte
	// Dirs are further folders of role files.
	Dirs []Shelf
	// Parse splits a Markdown file into its front matter and its body.
	Parse func(data []byte) (fields map[string]string, body string, err error)
}

// Roles lists the built-in roles, then the project's and then those of each folder. The first of a name
// wins, so that the built-in ones can be relied on to only read. A plugin's then goes by PLUGIN:NAME.
// Its error names the files that it left out.
func (s Shelves) Roles() (roles []domain.Role, err error) {
	roles = domain.Builtin()
	add := func(from Shelf, path string, data []byte, fault error) {
		if fault == nil && len(data) > maxRole {
			fault = disk.TooLarge(maxRole)
		}
		var fields map[string]string
		var body string
		if fault == nil {
			fields, body, fault = s.Parse(data)
		}
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("the role in %s is left out: %w", path, fault))
			return
		}
		role := domain.NewRole(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), fields, body)
		taken := func(other domain.Role) bool { return strings.EqualFold(other.Name, role.Name) }
		if role.Plugin = from.Plugin; from.Plugin != "" {
			if role.Instructions = from.Variables.Replace(body); slices.ContainsFunc(roles, taken) {
				role.Name = from.Plugin + ":" + role.Name
			}
		}
		if !slices.ContainsFunc(roles, taken) && !strings.EqualFold(role.Name, "README") {
			roles = append(roles, role)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.Trusted)) {
		if strings.HasPrefix(path, ".lintel/agents/") && isMarkdown(path) {
			add(Shelf{}, path, s.Trusted[path], nil)
		}
	}
	for _, shelf := range s.Dirs {
		// A folder that is not there holds no roles.
		_ = fs.WalkDir(os.DirFS(shelf.Dir), ".", func(name string, _ fs.DirEntry, fault error) error {
			if path := filepath.Join(shelf.Dir, name); fault == nil && isMarkdown(name) {
				data, fault := disk.ReadFile(path, maxRole)
				add(shelf, path, data, fault)
			}
			return nil
		})
	}
	return roles, err
}

func isMarkdown(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }
