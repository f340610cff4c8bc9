package adapters

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	disk "github.com/lintel/lintel/modules/disk/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

//go:embed glob.md
var globDescription string

type globInput struct {
	Pattern  string `json:"pattern"`
	Path     string `json:"path,omitempty"`
	NoIgnore bool   `json:"no_ignore,omitempty"`
}

// Glob finds files by name.
func Glob(box sandbox.Box, walk workspace.Walk) tools.Tool {
	return reader("glob", globDescription, func(ctx context.Context, turn tools.Turn, in globInput, grant tools.Grant) (tools.Result, error) {
		s := selection{cwd: turn.Cwd, path: in.Path, glob: in.Pattern, noIgnore: in.NoIgnore}
		if pattern := filepath.ToSlash(disk.Expand(in.Pattern)); strings.Contains(pattern, "/") && pattern[0] != '!' {
			// The walk starts at the pattern's fixed part, which may be anywhere.
			base, rest := doublestar.SplitPattern(pattern)
			s.path, s.glob = absolute(absolute(turn.Cwd, in.Path), base), "./"+cmp.Or(rest, "**")
		}
		paths, err := tree{box, walk}.files(ctx, s, func(string, fs.FileMode) bool { return true })
		return tools.Result{Text: cmp.Or(list(turn.Cwd, paths, grant.Limit-framing), "No files match."), Summary: fmt.Sprintf("%d files", len(paths))}, err
	})
}
