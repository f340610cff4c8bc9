//go:build !linux && !darwin

package adapters

import "io/fs"

func inodeAndChange(fs.FileInfo) (inode, changed int64) { return 0, 0 }

func born(string, fs.FileInfo) int64 { return 0 }
