// Package adapters holds the built-in tools. Each is one file, with its description beside it.
package adapters

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	disk "github.com/lintel/lintel/modules/disk/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

func absolute(dir, path string) string {
	if path = disk.Expand(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	} else if path != "" && os.IsPathSeparator(path[0]) { // on Windows, from the root of the folder's drive
		dir = filepath.VolumeName(dir)
	}
	return filepath.Join(dir, path)
}

// visible refuses a path, with links resolved, that the sandbox hides from commands. A command has a
// /proc of its own, while ours shows the environment and the memory of the agent.
func visible(box sandbox.Box, path string) error {
	switch access := box.Reach(path); {
	case access == sandbox.Hidden && onShare(path):
		return fmt.Errorf("%s is on a share or a device that is closed to tools, or may hold secrets", path)
	case access == sandbox.Hidden || strings.HasPrefix(path+"/", "/proc/"):
		return fmt.Errorf("%s may hold secrets, so no tool can open it", path)
	case access == sandbox.Shadowed:
		return fmt.Errorf("what commands wrote at %s stays in the sandbox, where file tools cannot see it; use a command, such as cat or grep", path)
	}
	return spelledOut(path)
}

// onShare holds on Windows for a path that starts with two separators, in place of a drive's letter.
func onShare(path string) bool { return len(filepath.VolumeName(path)) > len("C:") }

// spelledOut refuses the variable that the prompt names, which would otherwise become a folder's name.
func spelledOut(path string) error {
	for _, variable := range []string{"$TMPDIR", "${TMPDIR}"} {
		if before, _, found := strings.Cut(path, variable); found {
			if _, err := os.Lstat(before + variable); err != nil {
				return fmt.Errorf("file tools expand no variables; use a command, or the path that `echo %s` prints", variable)
			}
		}
	}
	return nil
}

// resolve follows a path's links, and refuses what is hidden.
func resolve(box sandbox.Box, path string) (string, error) {
	if onShare(path) { // even a look at it logs in to its host
		if err := visible(box, path); err != nil {
			return "", err
		}
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil || target != path && box.Reach(path) == sandbox.Shadowed {
		return "", cmp.Or(visible(box, path), err, fs.ErrNotExist)
	}
	return target, visible(box, target)
}

// open opens a visible file or folder, and gives its path with links resolved.
func open(box sandbox.Box, path string) (*os.File, string, error) {
	path, err := resolve(box, path)
	if err != nil {
		return nil, "", err
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return nil, "", fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, "", err
	}
	if err := stillVisible(box, file); err != nil {
		file.Close()
		return nil, "", err
	}
	return file, path, nil
}

// stillVisible checks what was really opened, because a running job can put a link in a path's way.
func stillVisible(box sandbox.Box, file *os.File) error {
	if runtime.GOOS == "linux" {
		if path, err := os.Readlink(fmt.Sprintf("/proc/self/fd/%d", file.Fd())); err == nil {
			return visible(box, strings.TrimSuffix(path, " (deleted)"))
		}
	}
	_, err := resolve(box, file.Name())
	return err
}
