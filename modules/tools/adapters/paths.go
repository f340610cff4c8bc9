// Package adapters holds the built-in tools. Each is one file, with its description beside it.
package adapters

import (
	"fmt"
	"path/filepath"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// visible refuses a path, with links resolved, that the sandbox hides from commands.
func visible(box sandbox.Box, path string) error {
	if box.Reach(path) == sandbox.Hidden {
		return fmt.Errorf("%s may hold secrets, so no tool can open it", path)
	}
	return nil
}
