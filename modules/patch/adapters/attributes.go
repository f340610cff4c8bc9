//go:build linux || darwin

package adapters

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// copyAttributes gives f the extended attributes, and so on Linux the access list, of the file at path.
// Any failure is an fs.ErrPermission.
func copyAttributes(f *os.File, path string) error {
	if size, err := unix.Listxattr(path, nil); err != nil || size == 0 {
		return nil // none, or a file system without them
	}
	buffer := make([]byte, 64<<10)
	size, err := unix.Listxattr(path, buffer)
	for name := range strings.SplitSeq(string(buffer[:max(size, 0)]), "\x00") {
		if err == nil && name != "" {
			if size, err = unix.Getxattr(path, name, buffer); err == nil {
				err = unix.Fsetxattr(int(f.Fd()), name, buffer[:size], 0)
			}
		}
	}
	if err != nil {
		return fmt.Errorf("copy attributes: %w: %w", fs.ErrPermission, err)
	}
	return nil
}
