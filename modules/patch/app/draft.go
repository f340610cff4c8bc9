// Package app turns patches and edits into plans, on a draft of the file tree that lives in memory.
package app

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// Disk is what planning reads. Paths are absolute, and a link in their last element is not followed.
type Disk interface {
	// Spell gives a path's last element the name that is stored on the disk, where a file answers to several.
	// It returns a *patch.Refusal for a name that the system would not store as it is.
	Spell(path string) (string, error)
	// Link returns the target of a link, and false for anything else.
	Link(path string) (string, bool)
	// Read returns nil where nothing is, and a *patch.Refusal for what is neither a file nor a link.
	Read(path string) (*patch.File, error)
	// NewFileMode is the mode of a file that the user creates.
	NewFileMode() fs.FileMode
}

const (
	maxLinks = 40
	maxPath  = 4096
	// maxRework bounds the bytes read again because several sections update one file.
	maxRework = 256 << 20
)

// draft is the disk with the changes so far laid over it.
type draft struct {
	disk    Disk
	site    patch.Site
	entries map[string]*entry
	order   []*entry
	folders map[string]bool // those that new files need
	rework  int
}

type entry struct {
	patch.Change
	name string // as its author wrote it
}

func newDraft(disk Disk, site patch.Site) (*draft, error) {
	d := &draft{disk: disk, site: site, entries: map[string]*entry{}, folders: map[string]bool{}}
	if !filepath.IsAbs(site.Dir) {
		return nil, &fs.PathError{Op: "plan in a folder that is not absolute:", Path: site.Dir, Err: fs.ErrInvalid}
	}
	var err error
	d.site.Dir, _, err = d.resolve(site.Dir, true)
	return d, err
}

// resolve walks a path as the system would once the draft is written, and returns it free of links,
// but for its last element unless follow is set. Nothing on the disk is at a path that is fresh.
func (d *draft) resolve(name string, follow bool) (path string, fresh bool, err error) {
	var rest []string
	path = d.site.Dir
	push := func(name string) {
		name = filepath.FromSlash(name)
		if volume := filepath.VolumeName(name); volume != "" {
			if len(volume) == len("C:") {
				volume = strings.ToUpper(volume)
			}
			path, name = volume+string(filepath.Separator), name[len(volume):]
		} else if strings.HasPrefix(name, string(filepath.Separator)) {
			path = filepath.VolumeName(path) + string(filepath.Separator)
		}
		rest = append(strings.FieldsFunc(name, func(r rune) bool { return r == filepath.Separator }), rest...)
	}
	push(name)
	gone := "" // a file or link that the draft removes, with a separator after it
	for links := 0; len(rest) > 0; {
		parent := path
		path, rest = filepath.Join(path, rest[0]), rest[1:]
		// The guards know the workspace by the spelling that it was opened with.
		if separator := string(filepath.Separator); !strings.HasPrefix(d.site.Dir+separator, path+separator) {
			if path, err = d.disk.Spell(path); err != nil {
				return "", false, err
			}
		}
		fresh = gone != "" && strings.HasPrefix(path, gone)
		var target string
		var isLink bool
		switch e := d.entries[path]; {
		case len(rest) == 0 && !follow:
		case e == nil && !fresh:
			target, isLink = d.disk.Link(path)
		case e == nil:
		case e.After.IsLink():
			target, isLink = string(e.After.Data), true
		case e.After != nil && len(rest) > 0:
			return "", false, patch.Refuse("a part of its path is a file, not a folder")
		case e.After == nil && !fresh:
			gone = path + string(filepath.Separator)
		}
		if isLink {
			if links++; links > maxLinks {
				return "", false, patch.Refuse("its path runs through a loop of links")
			}
			path = parent
			push(target)
		}
	}
	return path, fresh, nil
}

// open returns the entry for a path, whose After is what the path holds so far.
func (d *draft) open(name string, follow bool) (*entry, error) {
	if name == "" || len(name) > maxPath || strings.ContainsFunc(name, unicode.IsControl) || strings.HasSuffix(filepath.ToSlash(name), "/") {
		return nil, patch.Refuse("that is not the path of a file")
	}
	if len(filepath.VolumeName(name)) > len("C:") { // even a look at a share logs in to its host
		if err := d.guard(filepath.Clean(name)); err != nil {
			return nil, err
		}
	}
	path, fresh, err := d.resolve(name, follow)
	if err != nil {
		return nil, err
	}
	if d.folders[path] {
		return nil, patch.Refuse("it is a folder")
	}
	if e := d.entries[path]; e != nil {
		return e, nil
	}
	if err := d.guard(path); err != nil {
		return nil, err
	}
	e := &entry{Change: patch.Change{Path: path}, name: name}
	if !fresh {
		if e.Before, err = d.disk.Read(path); err != nil {
			return nil, err
		}
	}
	e.After = e.Before
	d.entries[path], d.order = e, append(d.order, e)
	return e, nil
}

func (d *draft) guard(path string) error {
	if d.site.Guard != nil {
		if err := d.site.Guard(path); err != nil {
			return guardError{err}
		}
	}
	return nil
}

// guardError carries the error of a Site's Guard, which goes back to the caller as it is.
type guardError struct{ error }

// existing is open for a path that must hold a file.
func (d *draft) existing(name string, follow bool) (*entry, error) {
	e, err := d.open(name, follow)
	if err == nil && e.After == nil {
		return nil, patch.Refuse("there is no such file")
	}
	return e, err
}

// create puts a file where none is.
func (d *draft) create(e *entry, file *patch.File) {
	e.After = file
	for dir := filepath.Dir(e.Path); !d.folders[dir]; dir = filepath.Dir(dir) {
		d.folders[dir] = true
	}
}

func (e *entry) changed() bool {
	if e.Before == nil || e.After == nil {
		return e.Before != e.After
	}
	return e.Before.Mode != e.After.Mode || !bytes.Equal(e.Before.Data, e.After.Data)
}
