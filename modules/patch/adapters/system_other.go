//go:build !unix

package adapters

import (
	"io/fs"
	"os"
	"strings"
)

const (
	openAsIs             = 0
	umask    fs.FileMode = 0
)

// identify reports every file as linked, so that it is written in place and keeps its access list.
func identify(path string, _ fs.FileInfo) (id any, linked bool) { return strings.ToLower(path), true }

func inherit(*os.File, fs.FileInfo) error { return nil }
