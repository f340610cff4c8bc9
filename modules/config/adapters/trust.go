package adapters

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	config "github.com/lintel/lintel/modules/config/contract"
	disk "github.com/lintel/lintel/modules/disk/contract"
)

// Trust hashes the content that the user was shown, whatever the disk holds by now.
func (l loader) Trust(project config.Project) error {
	path, err := l.recordPath(project.Root)
	if err != nil {
		return err
	}
	if err := disk.Replace(path, []byte(digest(project.Files)+"\n"+project.Root+"\n"), disk.Synced); err != nil {
		return fmt.Errorf("record trust in %s: %w", project.Root, err)
	}
	return nil
}

// trustedDigest returns the digest that the user last agreed to for root, or "".
func (l loader) trustedDigest(root string) (string, error) {
	path, err := l.recordPath(root)
	if err != nil {
		return "", err
	}
	record, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", unreadable(path, err)
	}
	sum, _, _ := strings.Cut(string(record), "\n")
	return sum, nil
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
