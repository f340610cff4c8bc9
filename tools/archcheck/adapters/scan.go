package adapters

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/lintel/lintel/contracts/protocol"
	whole "github.com/lintel/lintel/modules/disk/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// scan is one parallel walk. A folder is read by whoever holds one of the buffers.
type scan struct {
	*disk
	policy  *domain.Policy
	buffers chan []byte
	pending sync.WaitGroup
	fail    context.CancelCauseFunc

	// large takes the files that outgrow a buffer, one at a time, so that memory does not grow with the cores.
	large struct {
		sync.Mutex
		bytes.Buffer
	}

	mu     sync.Mutex
	files  []*domain.File
	goMods domain.GoMods
}

func (d *disk) Scan(ctx context.Context, policy *domain.Policy) (*domain.Tree, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s := &scan{disk: d, policy: policy, fail: fail, goMods: domain.GoMods{}, buffers: make(chan []byte, min(16, runtime.GOMAXPROCS(0)))}
	for range cap(s.buffers) {
		s.buffers <- make([]byte, 64<<10)
	}
	var outer *domain.GoMod
	if home := findUp(d.root, "go.mod"); home != "" && home != d.root {
		below, err := filepath.Rel(home, d.root)
		if err == nil {
			outer, err = s.readGoMod(home, ".", filepath.ToSlash(below))
		}
		if err != nil {
			return nil, err
		}
	}
	s.visit(ctx, ".", outer)
	s.pending.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, fmt.Errorf("scan the tree: %w", err)
	}
	return domain.NewTree(policy, s.goMods, s.files), nil
}

func (s *scan) visit(ctx context.Context, dir string, goMod *domain.GoMod) {
	s.pending.Go(func() {
		buffer := <-s.buffers
		defer func() { s.buffers <- buffer }()
		if ctx.Err() != nil {
			return
		}
		err := s.readFolder(ctx, dir, goMod, buffer)
		if errors.Is(err, fs.ErrPermission) {
			err = fmt.Errorf("%w; make it readable, or list it in global.exclude", err)
		}
		if err != nil {
			s.fail(err)
		}
	})
}

func (s *scan) readFolder(ctx context.Context, dir string, goMod *domain.GoMod, buffer []byte) error {
	folder := s.abs(dir)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return unlessGone(err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "go.mod" && regular(folder, e) }) {
		if goMod, err = s.readGoMod(folder, dir, "."); err != nil {
			return err
		}
	}
	place := s.policy.Place(dir)
	var files []*domain.File
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		switch name := path.Join(dir, entry.Name()); {
		case s.policy.Skips(name):
		case entry.IsDir():
			if !goMod.Ignores(name) {
				s.visit(ctx, name, goMod)
			}
		case regular(folder, entry):
			if f, err := s.readFile(name, place, buffer); unlessGone(err) != nil {
				return err
			} else if f != nil {
				files = append(files, f)
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = append(s.files, files...)
	return nil
}

func (s *scan) readGoMod(folder, dir, below string) (*domain.GoMod, error) {
	data, err := readIfPresent(filepath.Join(folder, "go.mod"))
	if err != nil {
		return nil, err
	}
	goMod := domain.ParseGoMod(dir, below, data)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.goMods[dir] = goMod
	return goMod, nil
}

// regular follows links to files, as Go does. Neither follows links to folders.
func regular(folder string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := os.Stat(filepath.Join(folder, entry.Name()))
	return err == nil && info.Mode().IsRegular()
}

func (s *scan) readFile(name string, place domain.Place, buffer []byte) (*domain.File, error) {
	// O_NONBLOCK means nothing for a file, and spares the calls by which os would set and clear it.
	file, err := os.OpenFile(s.abs(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	n, err := io.ReadFull(file, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return domain.ParseFile(name, place, buffer[:n]), nil
	}
	info, statErr := file.Stat()
	if err := errors.Join(err, statErr); err != nil {
		return nil, err
	}
	if info.Size() > archcheck.MaxFileSize {
		return nil, protocol.Errorf(protocol.CodeInvalid, "%s: %v; list it in global.exclude", name, whole.TooLarge(archcheck.MaxFileSize))
	}
	s.large.Lock()
	defer s.large.Unlock()
	s.large.Reset()
	s.large.Grow(int(info.Size()) + bytes.MinRead)
	s.large.Write(buffer)
	if _, err := s.large.ReadFrom(file); err != nil {
		return nil, err
	}
	return domain.ParseFile(name, place, s.large.Bytes()), nil
}

// unlessGone forgives what was deleted during the walk.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
