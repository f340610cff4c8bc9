package adapters

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"syscall"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

//go:embed grep.md
var grepDescription string

const (
	shownLine  = 400 // bytes
	maxContext = 100
)

type grepInput struct {
	Pattern    string `json:"pattern"`
	Path       string `json:"path,omitempty"`
	Glob       string `json:"glob,omitempty"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Context    int    `json:"context,omitempty" jsonschema:"lines around each match"`
	FilesOnly  bool   `json:"files_only,omitempty"`
	NoIgnore   bool   `json:"no_ignore,omitempty"`
}

// Grep searches in two passes. The first finds the files that match, side by side; the second quotes
// from them in order, until the result is full.
func Grep(box sandbox.Box, walk workspace.Walk) tools.Tool {
	return reader("grep", grepDescription, func(ctx context.Context, turn tools.Turn, in grepInput, grant tools.Grant) (tools.Result, error) {
		pattern, err := domain.NewPattern(in.Pattern, in.IgnoreCase)
		if err != nil {
			return tools.Result{}, err
		}
		s := search{box: box, pattern: pattern, context: min(max(in.Context, 0), maxContext), limit: grant.Limit - framing}
		paths, err := tree{box, walk}.files(ctx, selection{turn.Cwd, in.Path, in.Glob, in.NoIgnore}, func(path string, kind fs.FileMode) bool {
			return kind.IsRegular() && s.holds(ctx, path)
		})
		if err != nil {
			return tools.Result{}, err
		}
		if in.FilesOnly {
			s.text.WriteString(list(turn.Cwd, paths, s.limit))
		} else {
			for i, path := range paths {
				if !s.quote(ctx, path, shown(turn.Cwd, path)) {
					fmt.Fprintf(&s.text, "[more matches here, and in %d more files; narrow the search]\n", len(paths)-i-1)
					break
				}
			}
		}
		text := cmp.Or(s.text.String(), "No matches.\n")
		if len(s.faults) > 0 {
			text += fmt.Sprintf("[%d files could not be searched, such as %s]", len(s.faults), slices.Min(s.faults))
		}
		return tools.Result{Text: text, Summary: fmt.Sprintf("%d files match", len(paths))}, ctx.Err()
	})
}

type search struct {
	box            sandbox.Box
	pattern        *domain.Pattern
	context, limit int
	text           strings.Builder

	mu     sync.Mutex
	faults []string
}

func (s *search) note(path string, err error) {
	if err != nil && !errors.Is(err, errBinary) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.faults = append(s.faults, fmt.Sprintf("%s: %v", path, err))
	}
}

// holds reports whether any line of a file matches.
func (s *search) holds(ctx context.Context, path string) (found bool) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err == nil {
		err = blocks(ctx, descriptor(func(into []byte) (int, error) { return syscall.Read(fd, into) }), func(lines []byte) bool {
			for range s.pattern.Lines(lines) {
				found = true
				break
			}
			return !found
		})
		_ = syscall.Close(fd)
	}
	s.note(path, err)
	return found
}

// quote adds a file's matches with their context, and reports whether they all fitted.
func (s *search) quote(ctx context.Context, path, name string) bool {
	file, _, err := open(s.box, path)
	if err != nil {
		s.note(path, err)
		return true
	}
	defer file.Close()
	fits := true
	add := func(n int, mark byte, line []byte) {
		text := s.pattern.Around(strings.ToValidUTF8(s.box.Redact(strings.TrimRight(string(line), "\r\n")), "?"), shownLine)
		if fits = fits && s.text.Len()+len(name)+len(text) < s.limit; fits {
			fmt.Fprintf(&s.text, "%s%c%d%c%s\n", name, mark, n, mark, text)
		}
	}
	var before [][]byte // the last lines that were not shown
	n, after := 0, 0
	s.note(path, blocks(ctx, file, func(block []byte) bool {
		pass := func(lines []byte) {
			if s.context == 0 {
				n += bytes.Count(lines, []byte{'\n'})
				return
			}
			for line := range bytes.Lines(lines) {
				if n++; after > 0 {
					after--
					add(n, '-', line)
				} else {
					before = append(before[max(0, len(before)+1-s.context):], line)
				}
			}
		}
		done := 0
		for start := range s.pattern.Lines(block) {
			pass(block[done:start])
			for i, line := range before {
				add(n-len(before)+1+i, '-', line)
			}
			line, _, _ := bytes.Cut(block[start:], []byte{'\n'})
			n, done, before, after = n+1, min(start+len(line)+1, len(block)), nil, s.context
			if add(n, ':', line); !fits {
				return false
			}
		}
		pass(block[done:])
		for i := range before {
			before[i] = slices.Clone(before[i]) // the block's memory is used again
		}
		return fits
	}))
	return fits
}
