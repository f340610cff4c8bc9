package adapters

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

const (
	openAsIs             = 0
	umask    fs.FileMode = 0
)

// identify reports every file as linked, so that it is written in place and keeps its access list.
func identify(path string, _ fs.FileInfo) (id any, linked bool) { return strings.ToLower(path), true }

func inherit(*os.File, fs.FileInfo) error { return nil }

// Spell finds the name behind another case or a short name, such as GIT~1.
func (disk) Spell(path string) (string, error) {
	dir, name := filepath.Split(path)
	if name == "" {
		return path, nil
	}
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `<>:"|?*`) || strings.TrimRight(name, ". ") != name {
		return "", patch.Refuse(`on Windows, a name cannot hold any of <>:"|?*, end in a dot or a space, or be a device's, such as NUL`)
	}
	var entry syscall.Win32finddata
	if wide, err := syscall.UTF16PtrFromString(path); err == nil {
		if search, err := syscall.FindFirstFile(wide, &entry); err == nil {
			return dir + syscall.UTF16ToString(entry.FileName[:]), syscall.FindClose(search)
		}
	}
	return path, nil
}
