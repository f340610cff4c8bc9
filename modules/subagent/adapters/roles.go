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

// Shelves are where roles are kept.
type Shelves struct {
	// Trusted are the files of a project that the user trusts, by their paths from its root.
	Trusted map[string][]byte
	// Dirs are further folders of role files.
	Dirs []string
	// Parse splits a Markdown file into its front matter and its body.
	Parse func(data []byte) (fields map[string]string, body string, err error)
}

// Roles lists the built-in roles, then the project's and then those of each folder. The first of a name
// wins, so that the built-in ones can be relied on to only read. Its error names the files that it left out.
func (s Shelves) Roles() (roles []domain.Role, err error) {
	roles = domain.Builtin()
	add := func(path string, data []byte, fault error) {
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
		taken := slices.ContainsFunc(roles, func(other domain.Role) bool { return strings.EqualFold(other.Name, role.Name) })
		if !taken && !strings.EqualFold(role.Name, "README") {
			roles = append(roles, role)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.Trusted)) {
		if strings.HasPrefix(path, ".lintel/agents/") && isMarkdown(path) {
			add(path, s.Trusted[path], nil)
		}
	}
	for _, dir := range s.Dirs {
		// A folder that is not there holds no roles.
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, fault error) error {
			if path := filepath.Join(dir, name); fault == nil && isMarkdown(name) {
				data, fault := disk.ReadFile(path, maxRole)
				add(path, data, fault)
			}
			return nil
		})
	}
	return roles, err
}

func isMarkdown(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }
