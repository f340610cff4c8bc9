// Package workspace is which files belong to a project, as git sees it.
package workspace

import (
	"context"
	"io/fs"
)

// Options widen or narrow a walk.
type Options struct {
	// NoIgnore walks ignored files and folders like any other.
	NoIgnore bool
	// Only, if set, is asked of each path, and what it turns down is neither visited, entered nor Skipped.
	Only func(path string) bool
	// Skipped, if set, hears of each ignored file or folder, and of each folder that cannot be read.
	// It is called like visit.
	Skipped func(Entry)
}

// Entry is a file, a link, a folder or something more unusual, such as a pipe.
type Entry struct {
	// Path leads from the walk's root, with forward slashes.
	Path string
	fs.DirEntry
}

// Walk visits what is below the folder root, in no fixed order and from several goroutines at once,
// though a folder comes before its content. Hidden files are included, .git is not, and links are not
// followed.
//
// It leaves out what .gitignore files, info/exclude and the user's global excludes ignore, unless git
// tracks it. Rules from above root apply, unless they ignore root itself. A nested repository has its
// own rules, and .gitignore files also count outside a repository.
//
// From visit, fs.SkipDir passes over a folder, fs.SkipAll ends the walk, and another error ends it
// and is returned.
type Walk func(ctx context.Context, root string, options Options, visit func(Entry) error) error
