package editor

import (
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// firstChip starts the private characters that stand for attachments, so that each moves and is deleted as one.
const firstChip = 0x10C000

// Chips holds the long pastes and the images of all drafts. The zero value is empty.
type Chips struct{ all []chip }

type chip struct {
	label string
	input protocol.Input
}

func (c *Chips) add(label string, input protocol.Input) string {
	c.all = append(c.all, chip{label, input})
	return string(rune(firstChip + len(c.all) - 1))
}

func (c *Chips) find(r rune) chip {
	if i := int(r) - firstChip; i >= 0 && i < len(c.all) {
		return c.all[i]
	}
	return chip{}
}

// Paste gives what to insert for pasted text: itself, or a chip if it is long.
func (c *Chips) Paste(s string) string {
	lines := strings.Count(strings.TrimSuffix(s, "\n"), "\n") + 1
	switch {
	case lines > 10:
		return c.add(fmt.Sprintf("[Pasted %d lines]", lines), protocol.Input{Type: protocol.InputText, Text: s})
	case len(s) > 1000, strings.ContainsFunc(s, func(r rune) bool { return r >= firstChip }):
		return c.add(fmt.Sprintf("[Pasted %d characters]", len([]rune(s))), protocol.Input{Type: protocol.InputText, Text: s})
	}
	return s
}

// Image gives what to insert for an image.
func (c *Chips) Image(name string, image protocol.Input) string {
	return c.add("[Image "+name+"]", image)
}

// Label is what a character shows if it is a chip, and otherwise "".
func (c *Chips) Label(r rune) string { return c.find(r).label }

// Open puts each paste in place of its chip. Images stay chips.
func (c *Chips) Open(draft string) string {
	return c.replace(draft, func(r rune, found chip) string {
		if found.input.Type == protocol.InputText {
			return found.input.Text
		}
		return string(r)
	})
}

// Images gives a draft's image chips alone.
func (c *Chips) Images(draft string) string {
	return strings.Map(func(r rune) rune {
		if found := c.find(r); found.label == "" || found.input.Type == protocol.InputText {
			return -1
		}
		return r
	}, draft)
}

// Message gives the text of a draft with its pastes opened, and then its images.
func (c *Chips) Message(draft string) []protocol.Input {
	var images []protocol.Input
	words := c.replace(draft, func(_ rune, found chip) string {
		if found.input.Type == protocol.InputText {
			return found.input.Text
		}
		images = append(images, found.input)
		return found.label
	})
	return append([]protocol.Input{{Type: protocol.InputText, Text: words}}, images...)
}

func (c *Chips) replace(draft string, with func(rune, chip) string) string {
	var all strings.Builder
	for _, r := range draft {
		if found := c.find(r); found.label != "" {
			all.WriteString(with(r, found))
		} else {
			all.WriteRune(r)
		}
	}
	return all.String()
}
