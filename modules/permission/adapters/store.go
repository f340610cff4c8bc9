package adapters

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	"github.com/lintel/lintel/modules/permission/domain"
)

// store is the user's rules folder, with the rule files of a trusted project.
type store struct{ Sources }

func (s store) folder() string { return filepath.Join(s.Home, "rules") }

// isRuleFile leaves out hidden files: editors' locks, macOS's resource forks, and rules being saved.
func isRuleFile(name string) bool {
	return strings.EqualFold(path.Ext(name), ".rules") && !strings.HasPrefix(name, ".")
}

func (s store) Read() ([]domain.RuleFile, error) {
	entries, err := os.ReadDir(s.folder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the rule files: %w", err)
	}
	var paths []string
	for _, entry := range entries {
		if isRuleFile(entry.Name()) {
			paths = append(paths, filepath.Join(s.folder(), entry.Name()))
		}
	}
	files, err := readFiles(paths)
	for _, name := range slices.Sorted(maps.Keys(s.Trusted)) {
		if folder, base := path.Split(name); folder == ".lintel/rules/" && isRuleFile(base) {
			files = append(files, domain.RuleFile{Name: filepath.Join(s.Project, name), Text: s.Trusted[name]})
		}
	}
	return files, err
}

func readFiles(paths []string) ([]domain.RuleFile, error) {
	files := make([]domain.RuleFile, len(paths))
	for i, name := range paths {
		text, err := disk.ReadFile(name, domain.MaxRuleFile)
		if err != nil {
			return nil, protocol.Errorf(protocol.CodeInvalid, "read the rule file %s: %v", name, err)
		}
		files[i] = domain.RuleFile{Name: name, Text: text}
	}
	return files, nil
}

// Save gives each rule a file of its own, named by its content and renamed into place. So processes need
// no lock, a crash tears nothing, and a file that the user wrote is never touched.
func (s store) Save(rule string) error {
	sum := sha256.Sum256([]byte(rule))
	for name := fmt.Sprintf("always-%x", sum[:6]); ; name += "+" {
		target := filepath.Join(s.folder(), name+".rules")
		old, err := os.ReadFile(target)
		if errors.Is(err, fs.ErrNotExist) {
			return disk.Replace(target, []byte(rule+"\n"), disk.Synced)
		}
		if err != nil || string(old) == rule+"\n" {
			return err
		}
	}
}
