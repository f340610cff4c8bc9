// Package domain is what a note is, what may not be in one, and how notes are told to the model.
package domain

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	memory "github.com/lintel/lintel/modules/memory/contract"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	yamldoc "github.com/lintel/lintel/modules/yamldoc/contract"
)

// The limits of a note, and of the notes in one folder.
const (
	maxName        = 64
	maxDescription = 200 // characters
	maxBody        = 4000
	maxThreads     = 8
	MaxNotes       = 200
)

// types are in the order of the index.
var types = [...]string{"user", "feedback", "project", "reference"}

// Draft is a note as the model writes it.
type Draft struct {
	Name        string `json:"name" jsonschema:"A few words with hyphens. A note of this name is replaced."`
	Type        string `json:"type" jsonschema:"user (who they are), feedback (how they want you to work), project (a decision or fact that the code does not show) or reference (where to find something)"`
	Description string `json:"description" jsonschema:"The point in one line; later threads see only this unless they read the note"`
	Body        string `json:"body" jsonschema:"Markdown: the detail and the reason. [[name]] links to another note."`
}

// Note is a memory.File, understood.
type Note struct {
	Draft
	Global bool
	// Threads are those that it came from, the newest last.
	Threads []string
}

type frontMatter struct {
	Type        string   `yaml:"type"`
	Description string   `yaml:"description"`
	Threads     []string `yaml:"threads"`
}

// Slug is the name of a note's file.
func Slug(name string) string {
	name = strings.TrimSuffix(strings.ToLower(name), ".md")
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }), "-")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// NewNote tidies a draft and checks it. Its error says how to mend the draft.
func NewNote(d Draft, threads ...string) (Note, error) {
	d = Draft{Slug(d.Name), strings.ToLower(d.Type), oneLine(d.Description), strings.TrimSpace(strings.ReplaceAll(d.Body, "\r\n", "\n"))}
	n := Note{Draft: d}
	for _, id := range slices.Backward(threads) {
		if len(n.Threads) < maxThreads && !slices.Contains(n.Threads, id) {
			n.Threads = slices.Insert(n.Threads, 0, id)
		}
	}
	switch {
	case d.Name == "" || len(d.Name) > maxName || d.Name == "memory":
		return n, fmt.Errorf("the name must be a few words, of at most %d bytes, and not just 'memory'", maxName)
	case !slices.Contains(types[:], d.Type):
		return n, fmt.Errorf("the type must be one of %v", types)
	case d.Description == "" || len([]rune(d.Description)) > maxDescription:
		return n, fmt.Errorf("the description must have from 1 to %d characters", maxDescription)
	case len(d.Body) > maxBody:
		return n, fmt.Errorf("the body has %d bytes, and the most is %d; split it into linked notes", len(d.Body), maxBody)
	case strings.ContainsFunc(d.Description+d.Body, plaintext.Unseen):
		return n, errors.New("the note has invisible or control characters; write it without them")
	}
	return n, nil
}

// File gives the note as it is stored.
func (n Note) File() memory.File {
	// The library's encoder leaves some texts unquoted that its decoder then refuses, such as "? what".
	front := fmt.Sprintf("---\ntype: %s\ndescription: %q\nthreads: [%s]\n---\n\n", n.Type, n.Description, strings.Join(n.Threads, ", "))
	return memory.File{Global: n.Global, Name: n.Name, Text: strings.TrimSpace(front+n.Body) + "\n"}
}

// Parse reads a note, which a person may have written. One without front matter is described by its first line.
func Parse(file memory.File) (Note, error) {
	head, body, err := yamldoc.FrontMatter(strings.TrimSpace(strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(file.Text)))
	if err != nil {
		return Note{}, err
	}
	var front frontMatter
	if err := yamldoc.Unmarshal(strings.ReplaceAll(head, "\u00a0", " "), &front); err != nil {
		return Note{}, fmt.Errorf("its front matter is not valid YAML: %w", err)
	}
	first, _, _ := strings.Cut(body, "\n")
	description := []rune(oneLine(cmp.Or(front.Description, strings.TrimLeft(first, "# "))))
	return Note{
		Draft:  Draft{file.Name, cmp.Or(strings.ToLower(front.Type), "project"), string(description[:min(len(description), maxDescription)]), body},
		Global: file.Global, Threads: front.Threads,
	}, nil
}

// ParseAll gives the notes that can be read, and says what is wrong with each of the others.
func ParseAll(files []memory.File) (notes []Note, faults []string) {
	for _, file := range files {
		if note, err := Parse(file); err != nil {
			faults = append(faults, fmt.Sprintf("The note %s.md is left out: %v", file.Name, err))
		} else {
			notes = append(notes, note)
		}
	}
	return notes, faults
}

// Find gives the file that a name stands for. If there is none, its text is empty.
func Find(files []memory.File, name string, global bool) memory.File {
	for _, file := range files {
		if file.Global == global && Slug(file.Name) == Slug(name) {
			return file
		}
	}
	return memory.File{Global: global, Name: Slug(name)}
}

// Replace is the edit that gives a file a new text.
func Replace(file memory.File, text string) memory.Edit {
	edit := memory.Edit{File: file, Was: file.Text}
	edit.Text = text
	return edit
}

var link = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]`) })

// Links are the names in the note's [[links]].
func (n Note) Links() (names []string) {
	for _, match := range link().FindAllStringSubmatch(n.Description+"\n"+n.Body, -1) {
		names = append(names, Slug(match[1]))
	}
	return names
}
