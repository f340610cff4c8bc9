package adapters

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	config "github.com/lintel/lintel/modules/config/contract"
	disk "github.com/lintel/lintel/modules/disk/contract"
)

// record is the user's last answer for a root. The zero record says that there is none.
type record struct {
	digest string
	// restricts says that the content had settings or rules, whose loss may allow more.
	restricts bool
}

const onlyGrants = "no settings or rules"

// Trust hashes the content that the user was shown, whatever the disk holds by now.
func (l loader) Trust(project config.Project) error {
	path, err := l.recordPath(project.Root)
	if err != nil {
		return err
	}
	text := digest(project.Files) + "\n" + project.Root + "\n"
	if !slices.ContainsFunc(slices.Collect(maps.Keys(project.Files)), func(name string) bool {
		return name == projectFolder+"/"+settingsFile || strings.HasPrefix(name, projectFolder+"/rules/")
	}) {
		text += onlyGrants + "\n"
	}
	if err = disk.Replace(path, []byte(text), disk.Synced); err == nil {
		err = l.forgetBelow(project.Root)
	}
	if err != nil {
		return fmt.Errorf("record trust in %s: %w", project.Root, err)
	}
	return nil
}

// forgetBelow removes the records of folders that were once the working folder's root.
func (l loader) forgetBelow(root string) error {
	dir, err := l.start()
	for ; err == nil && len(dir) > len(root); dir = filepath.Dir(dir) {
		path, _ := l.recordPath(dir) // the root's own record has shown that there is a home
		err = os.RemoveAll(path)
	}
	return err
}

func (l loader) record(root string) (record, error) {
	path, err := l.recordPath(root)
	if err != nil {
		return record{}, err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return record{}, nil
	} else if err != nil {
		return record{}, unreadable(path, err)
	}
	sum, rest, _ := strings.Cut(string(text), "\n")
	return record{sum, !strings.HasSuffix(rest, "\n"+onlyGrants+"\n")}, nil
}

// lapsed looks from the working folder upward, since making or removing a .lintel or .git moves the root.
func (l loader) lapsed(project config.Project) (string, error) {
	dir, err := l.start()
	if err != nil {
		return "", err
	}
	for ; ; dir = filepath.Dir(dir) {
		switch held, err := l.record(dir); {
		case err != nil:
			return "", err
		case held.restricts && dir != project.Root:
			return "The settings that you trusted in " + dir + " no longer apply here, since the project's root is now " + project.Root + ".", nil
		case held.restricts && project.Changed:
			return "The settings of " + dir + " have changed since you trusted them.", nil
		case held.digest != "" && len(dir) <= len(project.Root), dir == filepath.Dir(dir):
			return "", nil
		}
	}
}

// recordPath gives each root a file of its own, so that concurrent processes need no lock.
func (l loader) recordPath(root string) (string, error) {
	return l.inHome(fmt.Sprintf("trust/%x", sha256.Sum256([]byte(root))))
}

func digest(files map[string][]byte) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%q %d\n", name, len(files[name]))
		hash.Write(files[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
