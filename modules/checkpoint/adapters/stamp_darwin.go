package adapters

import (
	"io/fs"
	"syscall"
)

func inodeAndChange(info fs.FileInfo) (inode, changed int64) {
	s := info.Sys().(*syscall.Stat_t)
	return int64(s.Ino), s.Ctimespec.Nano()
}

// born does not use the birth time, which macOS sets back along with the modification time.
func born(_ string, info fs.FileInfo) int64 {
	_, changed := inodeAndChange(info)
	return changed
}
