package domain

import (
	"fmt"
	"strings"

	prompt "github.com/lintel/lintel/modules/prompt/contract"
)

// InstructionsTopic, followed by a folder, names the section of that folder's instructions.
const InstructionsTopic = "instructions "

const (
	maxInstructions = 32 << 10
	// leastPart is the fewest bytes of a file that are worth telling.
	leastPart = 256
)

// Instructions are one folder's AGENTS.md. With neither Text nor Err, the folder has none.
type Instructions struct {
	Dir, Path, Text string
	// Personal says that they are the user's own, for every project.
	Personal bool
	Err      error
}

// Instruct words the files, which come in the order of their claim to the budget.
func Instruct(files []Instructions, window int) []prompt.Section {
	budget := share(window, maxInstructions)
	left := budget
	sections := make([]prompt.Section, len(files))
	for i, f := range files {
		s := prompt.Section{Name: InstructionsTopic + f.Dir}
		scope := "for work in that folder and below"
		if f.Personal {
			scope = "the user's own, for every project"
		}
		heading := fmt.Sprintf("Instructions from %s (%s; they replace any earlier version):\n\n", f.Path, scope)
		switch {
		case f.Err != nil:
			s.Text = fmt.Sprintf("%s was not loaded, and none of it applies.", f.Path)
			s.Warning = fmt.Sprintf("%s was not loaded: %v", f.Path, f.Err)
		case f.Text == "":
			s.Text = fmt.Sprintf("The instructions for %s are withdrawn, and no longer apply.", f.Dir)
		case len(f.Text) <= left:
			s.Text = heading + f.Text
			left -= len(f.Text)
		case left < leastPart:
			s.Text = fmt.Sprintf("%s has instructions (%s) for which there is no room here. Read it when you need them.", f.Path, scope)
			s.Warning = fmt.Sprintf("%s was left out: more specific instructions fill the budget of %d bytes", f.Path, budget)
		default:
			s.Text = heading + excerpt(f.Text, left)
			s.Warning = fmt.Sprintf("%s was cut to %d of its %d bytes: instructions have a budget of %d, and the most specific come first", f.Path, left, len(f.Text), budget)
			left = 0
		}
		sections[i] = s
	}
	return sections
}

// share gives the bytes of about a sixth of a window, up to a limit.
func share(window, limit int) int {
	if window == 0 {
		return limit
	}
	return min(limit, window*2/3)
}

// excerpt keeps the start of a file's text, in whole lines unless that loses much.
func excerpt(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	text = strings.ToValidUTF8(text[:bytes], "")
	if end := strings.LastIndexByte(text, '\n'); end > bytes/2 {
		text = text[:end]
	}
	return text + "\n[Cut for lack of room. The rest is in the file.]"
}
