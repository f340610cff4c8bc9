package adapters

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/memory/app"
	memory "github.com/lintel/lintel/modules/memory/contract"
	"github.com/lintel/lintel/modules/memory/domain"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// Console is the commands on notes.
type Console struct {
	Store Store
	// Out takes the result, and Hints what else a person should know.
	Out, Hints io.Writer
}

// say writes a text, if there is one, so that it cannot steer a terminal.
func say(to io.Writer, text string) error {
	if text = strings.TrimSpace(text); text == "" {
		return nil
	}
	_, err := fmt.Fprintln(to, plaintext.Inert(text))
	return err
}

func (c Console) print(text string, err error) error {
	if err != nil {
		return err
	}
	return say(c.Out, text)
}

func (c Console) notes() ([]domain.Note, error) {
	files, err := c.Store.Files()
	if err != nil {
		return nil, err
	}
	notes, faults := domain.ParseAll(files)
	return notes, say(c.Hints, strings.Join(faults, "\n"))
}

func noSuchNote(name string) error {
	return protocol.Errorf(protocol.CodeNotFound, "there is no note %q; 'lintel memory list' gives the names", name)
}

// List prints all the notes that this project sees.
func (c Console) List() error {
	notes, err := c.notes()
	if err := c.print(domain.Index(notes, math.MaxInt), err); err != nil {
		return err
	}
	if len(notes) == 0 {
		return say(c.Hints, "There are no notes.")
	}
	return say(c.Hints, "This project's notes are in "+c.Store.path(c.Store.project()))
}

// Show prints a note whole.
func (c Console) Show(name string) error {
	notes, err := c.notes()
	text := domain.Named(notes, name)
	if err == nil && text == "" {
		return noSuchNote(name)
	}
	return c.print(text, err)
}

// Forget deletes the project's note of a name, or else the global one.
func (c Console) Forget(name string) error {
	files, err := c.Store.Files()
	if err != nil {
		return err
	}
	for _, global := range []bool{false, true} {
		if file := domain.Find(files, name, global); file.Text != "" {
			id, err := c.Store.Commit("Forget "+file.Name, []memory.Edit{domain.Replace(file, "")})
			return c.print(id+"  Forget "+file.Name, err)
		}
	}
	return noSuchNote(name)
}

// Log prints the changes.
func (c Console) Log(diffs bool) error { return c.print(c.Store.Log(diffs)) }

// Revert prints the change that it makes.
func (c Console) Revert(id string) error { return c.print(c.Store.Revert(id)) }

// Learn runs one pass, and prints what came of it.
func (c Console) Learn(ctx context.Context, learner app.Learner) error {
	lesson, err := learner.Learn(ctx)
	text := fmt.Sprintf("Threads read: %d. No note changed.", lesson.Read)
	if lesson.Change != "" {
		text = fmt.Sprintf("Threads read: %d.\n%s\n'lintel memory revert %s' takes this back.", lesson.Read, lesson.Summary, lesson.Change)
	}
	if lesson.More {
		text += "\nMore threads wait; run it again."
	}
	return c.print(text, err)
}
