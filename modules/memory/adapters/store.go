// Package adapters keeps notes in a git repository, and prints them.
package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	memory "github.com/lintel/lintel/modules/memory/contract"
	"github.com/lintel/lintel/modules/memory/domain"
)

const indexFile = "MEMORY.md"

// Store is a memory.Store and an app.Study.
type Store struct {
	repository
	project func() string
	redact  func(string) string
}

// Open gives the notes in folder that the project of dir may see. It does no I/O.
func Open(folder, dir string, redact func(string) string) Store {
	return Store{repository(folder), sync.OnceValue(func() string { return projectFolder(dir) }), redact}
}

func (s Store) folder(global bool) string {
	if global {
		return "global"
	}
	return s.project()
}

func (s Store) folders() []string { return []string{s.folder(true), s.folder(false)} }

// noteAt gives the note that a path stands for, if it is one that this project may see.
func (s Store) noteAt(name string) (file memory.File, ok bool) {
	base := path.Base(name)
	stem, markdown := strings.CutSuffix(base, ".md")
	ok = markdown && !strings.EqualFold(base, indexFile) && base[0] != '.' && slices.Contains(s.folders(), path.Dir(name))
	return memory.File{Global: path.Dir(name) == s.folder(true), Name: stem}, ok
}

// Files implements memory.Store.
func (s Store) Files() (files []memory.File, err error) {
	if ok, err := s.exists(); !ok {
		return nil, err
	}
	for _, folder := range s.folders() {
		entries, err := os.ReadDir(s.path(folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("list the notes: %w", err)
		}
		for _, entry := range entries {
			name := folder + "/" + entry.Name()
			if file, ok := s.noteAt(name); ok && entry.Type().IsRegular() {
				if file.Text, err = s.read(name); err != nil {
					return nil, fmt.Errorf("read a note: %w", err)
				} else if file.Text != "" {
					files = append(files, file)
				}
			}
		}
	}
	return files, nil
}

// Commit implements memory.Store.
func (s Store) Commit(message string, edits []memory.Edit) (id string, err error) {
	if edits = slices.DeleteFunc(slices.Clone(edits), func(e memory.Edit) bool { return e.Text == e.Was }); len(edits) == 0 {
		return "", nil
	}
	for _, edit := range edits {
		if kind := domain.Secret(edit.Name+"\n"+edit.Text, s.redact); kind != "" {
			return "", protocol.Errorf(protocol.CodeInvalid, "nothing was saved: a note seems to hold %s; write where the secret is kept, not its value", kind)
		}
	}
	err = s.alone(func() error {
		if err := s.keepOutsideEdits(); err != nil {
			return err
		}
		id, err = s.apply(message, edits)
		return err
	})
	return id, err
}

// keepOutsideEdits commits what a person or a crash has left, so that the next change is only itself and
// loses nothing.
func (s Store) keepOutsideEdits() error {
	changed, err := s.git(append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--"}, s.folders()...)...)
	var names []string
	for entry := range strings.SplitSeq(changed, "\x00") {
		name := entry[min(len(entry), len("XY ")):]
		if _, ok := s.noteAt(name); !ok {
			continue
		}
		text, err := s.read(name)
		if err != nil {
			return err
		}
		if kind := domain.Secret(text, s.redact); kind != "" {
			return protocol.Errorf(protocol.CodeInvalid, "%s seems to hold %s; take it out before notes can change", s.path(name), kind)
		}
		names = append(names, name)
	}
	if len(names) > 0 {
		_, err = s.commit("Keep edits made outside Lintel", names)
	}
	return err
}

// apply writes edits with the indexes that follow from them, and commits them or takes them back.
func (s Store) apply(message string, edits []memory.Edit) (id string, err error) {
	files, err := s.Files()
	if err != nil {
		return "", err
	}
	texts := map[string]string{}
	for _, edit := range edits {
		i := slices.IndexFunc(files, func(f memory.File) bool { return f.Global == edit.Global && f.Name == edit.Name })
		if i < 0 {
			i, files = len(files), append(files, memory.File{})
		}
		if files[i].Text != edit.Was {
			return "", protocol.Errorf(protocol.CodeConflict, "nothing was changed, because the note %s has changed since", edit.Name)
		}
		files[i], texts[s.folder(edit.Global)+"/"+edit.Name+".md"] = edit.File, edit.Text
	}
	slices.SortFunc(files, func(a, b memory.File) int { return strings.Compare(a.Name, b.Name) })
	for _, edit := range edits {
		index := s.folder(edit.Global) + "/" + indexFile
		beside := slices.DeleteFunc(slices.Clone(files), func(f memory.File) bool { return f.Global != edit.Global || f.Text == "" })
		if edit.Was == "" && len(beside) > domain.MaxNotes {
			return "", protocol.Errorf(protocol.CodeInvalid, "there may be at most %d notes; merge or forget some first", domain.MaxNotes)
		}
		if _, done := texts[index]; !done {
			notes, _ := domain.ParseAll(beside)
			texts[index] = domain.Index(notes, domain.MaxIndex)
		}
	}

	for name, text := range texts {
		before, fault := s.read(name)
		if fault == nil {
			fault = s.write(name, text)
		}
		if fault != nil {
			return "", fmt.Errorf("write a note: %w", fault)
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, s.write(name, before))
			}
		}()
	}
	return s.commit(message, slices.Collect(maps.Keys(texts)))
}
