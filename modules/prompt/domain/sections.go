// Package domain words the sections that need nothing from the disk.
package domain

import (
	_ "embed"
	"fmt"
	"runtime"
	"strings"
	"time"

	prompt "github.com/lintel/lintel/modules/prompt/contract"
)

//go:embed base.md
var base string

// Compose is a prompt.Compose.
func Compose(s prompt.Situation) []prompt.Section {
	return []prompt.Section{
		{Name: "base", Text: strings.TrimSpace(base), Stable: true},
		{Name: "environment", Text: fmt.Sprintf("Working folder: %s\nSystem: %s\nDate: %s\nMode: %s", s.Cwd, runtime.GOOS, s.Now.Format(time.DateOnly), s.Mode)},
	}
}
