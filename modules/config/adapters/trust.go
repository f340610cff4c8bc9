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
)

// Trust hashes the content that the user was shown, whatever the disk holds by now.
func (l loader) Trust(project config.Project) error {
	path, err := l.recordPath(project.Root)
	if err != nil {
		return err
	}
	if err := replaceFile(path, digest(project.Files)+"\n"+project.Root+"\n"); err != nil {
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

// replaceFile writes a private file that readers see whole or not at all.
func replaceFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
