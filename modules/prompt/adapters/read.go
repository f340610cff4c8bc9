package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	disk "github.com/lintel/lintel/modules/disk/contract"
)

// maxRead is the most that is read of a file, and far more than any budget lets into a prompt.
const maxRead = 1 << 20

// readText gives a file's text without the space around it, or "" if there is no such file. Unless fence
// is empty, the file is someone else's word: links must lead to instructions inside that folder.
func readText(path, fence string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	file, err := open(path, fence)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := disk.ReadRegular(file, maxRead)
	if err != nil && !errors.Is(err, disk.TooLarge(maxRead)) {
		return "", err
	}
	return decode(data)
}

func decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	return strings.TrimSpace(text), err
}

func open(path, fence string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK // a FIFO would wait for a writer
	if fence == "" {
		return os.OpenFile(path, flags, 0)
	}
	target, err := resolve(path, fence)
	if err != nil {
		return nil, err
	}
	// A checkout's own secrets, such as .env and .git/config, are as private as those outside it.
	name := strings.ToLower(filepath.Base(target))
	prose := slices.Contains([]string{".md", ".mdc", ".markdown"}, filepath.Ext(name)) || strings.HasSuffix(name, "rules")
	if !prose && filepath.Base(target) != filepath.Base(path) {
		return nil, errors.New("it links to a file that is not Markdown")
	}
	root, err := os.OpenRoot(fence) // holds even if a link is swapped in after the check
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(target, flags, 0)
}

// resolve follows the links of a path, and gives the result relative to the fence.
func resolve(path, fence string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if !within(fence, target) {
		return "", fmt.Errorf("it links to a place outside %s", fence)
	}
	return filepath.Rel(fence, target)
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// lineage lists a folder and its parents up to the root of its repository. Outside one, the folder stands alone.
func lineage(dir string) []string {
	var dirs []string
	for at := dir; ; at = filepath.Dir(at) {
		dirs = append(dirs, at)
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return dirs
		}
		if at == filepath.Dir(at) {
			return dirs[:1]
		}
	}
}
