// Package adapters finds policies on the disk, and holds approved ones in Lintel's state folder.
package adapters

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	disk "github.com/lintel/lintel/modules/disk/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// searchDepth is how far under the working folder a policy guards against commands. Edits by tools
// are checked at any depth.
const searchDepth = 2

// Disk is an app.Disk. Home is Lintel's state folder.
type Disk struct{ Home string }

// Above implements app.Disk.
func (d Disk) Above(dir string) []string {
	var roots []string
	for ; ; dir = filepath.Dir(dir) {
		if d.governed(dir) {
			roots = append(roots, dir)
		}
		if filepath.Base(dir) == "testdata" {
			roots = nil // policies in fixtures govern nothing
		}
		if dir == filepath.Dir(dir) {
			return roots
		}
	}
}

// Below implements app.Disk.
func (d Disk) Below(dir string) []string { return d.below(dir, searchDepth) }

func (d Disk) below(dir string, depth int) []string {
	var roots []string
	entries, _ := os.ReadDir(dir) // a folder that cannot be read holds no policy that could be
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() || strings.HasPrefix(name, ".") || slices.Contains([]string{"vendor", "node_modules", "testdata"}, name) {
			continue
		}
		sub := filepath.Join(dir, name)
		if d.governed(sub) {
			roots = append(roots, sub)
		}
		if depth > 1 {
			roots = append(roots, d.below(sub, depth-1)...)
		}
	}
	return roots
}

// governed also holds for a folder whose policy a command has deleted.
func (d Disk) governed(dir string) bool {
	return exists(filepath.Join(dir, archcheck.PolicyFile)) || exists(d.record(dir))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// RuleFiles implements app.Disk.
func (Disk) RuleFiles(root string) (policy, baseline string) {
	resolve := func(name string) string {
		path := filepath.Join(root, name)
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
		return path
	}
	return resolve(archcheck.PolicyFile), resolve(archcheck.BaselineFile)
}

// Rules implements app.Disk.
func (Disk) Rules(root string) (archcheck.Rules, error) {
	policy, policyErr := read(filepath.Join(root, archcheck.PolicyFile))
	baseline, baselineErr := read(filepath.Join(root, archcheck.BaselineFile))
	return archcheck.Rules{Policy: policy, Baseline: baseline}, errors.Join(policyErr, baselineErr)
}

// read gives nil for a missing file, and does not open what could block or never end.
func read(path string) ([]byte, error) {
	data, err := disk.ReadFile(path, archcheck.MaxFileSize)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, disk.ErrNotRegular), errors.Is(err, disk.TooLarge(archcheck.MaxFileSize)):
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, err
}

// Mode implements app.Disk.
func (Disk) Mode(path string) fs.FileMode {
	info, err := os.Stat(path)
	if err != nil {
		return 0o644
	}
	return info.Mode()
}

func (d Disk) record(root string) string {
	return filepath.Join(d.Home, "approved", fmt.Sprintf("%x.json", sha256.Sum256([]byte(root))))
}

// Held implements app.Disk.
func (d Disk) Held(root string) (*archcheck.Rules, error) {
	data, err := os.ReadFile(d.record(root))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var rules archcheck.Rules
	if err == nil {
		err = json.Unmarshal(data, &rules)
	}
	if err != nil {
		return nil, fmt.Errorf("read the approved rules of %s in %s: %w", root, d.record(root), err)
	}
	return &rules, nil
}

// Hold implements app.Disk.
func (d Disk) Hold(root string, rules *archcheck.Rules) error {
	path := d.record(root)
	if rules == nil {
		return os.RemoveAll(path)
	}
	data, err := json.Marshal(rules)
	if err != nil {
		return err
	}
	return disk.Replace(path, data, disk.Unsynced)
}
