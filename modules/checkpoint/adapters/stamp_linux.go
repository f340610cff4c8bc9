package adapters

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

func inodeAndChange(info fs.FileInfo) (inode, changed int64) {
	s := info.Sys().(*syscall.Stat_t)
	return int64(s.Ino), s.Ctim.Nano()
}

func born(path string, info fs.FileInfo) int64 {
	var s unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &s) == nil && s.Mask&unix.STATX_BTIME != 0 && s.Btime.Sec > 0 {
		return s.Btime.Sec*1e9 + int64(s.Btime.Nsec)
	}
	_, changed := inodeAndChange(info)
	return changed
}
