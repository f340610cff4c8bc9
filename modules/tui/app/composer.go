package app

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/editor"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// promptWidth is that of the mark before the editor's first row.
const promptWidth = 2

// composer is the message that the user is writing.
type composer struct {
	editor     editor.Editor
	chips      editor.Chips
	history    editor.History
	completion completion
	typed      time.Time
}

func (c *composer) press(key keys.Key, width int) {
	c.typed = time.Now()
	step := map[keys.Action]int{keys.Up: 1, keys.Down: -1}[key.Action]
	if c.editor.Press(key, width-promptWidth) || step == 0 {
		return
	}
	if entry, ok := c.history.Step(step, c.editor.Text()); ok {
		c.recall(entry)
	}
}

// recall does not open a completion, which would take the keys that walk the history.
func (c *composer) recall(entry string) {
	if c.chips.Open(entry) == entry && len(entry) > 4<<10 {
		entry = c.chips.Paste(entry)
	}
	c.editor.Set(entry)
	c.completion.dismissed = entry
}

// openChips reports whether the draft had a paste to open.
func (c *composer) openChips() bool {
	opened := c.chips.Open(c.editor.Text())
	if opened == c.editor.Text() {
		return false
	}
	c.editor.Set(opened)
	return true
}

// restore puts back a draft that was not sent, before whatever has been typed since.
func (c *composer) restore(draft string) {
	if now := c.editor.Text(); now != "" {
		draft += "\n" + now
	}
	c.editor.Set(draft)
	c.completion.dismissed = draft
}

func (c *composer) draw(look show.Look, height int, placeholder string) ([]text.Line, *Point) {
	lines, y, x := c.editor.View(look.Width-promptWidth, height)
	mark := text.Accent.Bold("› ")
	if draft := c.editor.Text(); draft == "" {
		lines[0] = text.Row(text.Muted.Of(placeholder)).Clip(look.Width - promptWidth)
	} else if draft[0] == '!' {
		mark = text.Magenta.Bold("$ ")
	}
	edge := []text.Line{{Fill: text.Band}}
	return slices.Concat(edge, prompted(lines, mark), edge), &Point{x + promptWidth, y + 1}
}

// prompted puts an editor's rows on a band, after a mark.
func prompted(rows []text.Line, mark text.Span) []text.Line {
	for i := range rows {
		rows[i], mark = rows[i].After(mark), text.Spaces(promptWidth)
	}
	return text.Filled(rows, text.Band)
}

func (u *ui) placeholder() string {
	narrow := u.width < 64
	switch {
	case u.session.watching():
		return u.keys.For(keys.Queue) + " queues a message"
	case u.session.running() && narrow:
		return u.keys.For(keys.Send) + " steers · " + u.keys.For(keys.Queue) + " queues"
	case u.session.running():
		return u.keys.For(keys.Send) + " steers this turn · " + u.keys.For(keys.Queue) + " queues the next"
	case narrow:
		return "Ask anything, or /help"
	}
	return "Ask anything · / commands · @ files · ! shell"
}

// paste attaches an image whose path was pasted, as a terminal does when a file is dropped on it.
func (u *ui) paste(pasted string) {
	u.composer.typed = time.Now()
	file := strings.Trim(strings.TrimSpace(pasted), `'"`)
	if link, err := url.Parse(file); err == nil && link.Scheme == "file" {
		file = link.Path
	} else if strings.HasPrefix(file, "/") || strings.HasPrefix(file, "~") {
		file = strings.ReplaceAll(file, `\`, "")
	}
	if slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(file))) && !strings.Contains(file, "\n") && u.attach(file, pasted) {
		return
	}
	u.composer.editor.Insert(u.composer.chips.Paste(pasted))
	u.composer.completion = completion{dismissed: u.composer.editor.Text()}
}

// attach reports whether it could read an image. If there is text to fall back on, a failure is no error.
func (u *ui) attach(file, fallback string) bool {
	image, err := u.desk.Image(file)
	if err != nil {
		if fallback == "" {
			u.transcript.fail(err)
		}
		return false
	}
	name := "from the clipboard"
	if file != "" {
		name = file[strings.LastIndexAny(file, `/\`)+1:]
	}
	u.composer.editor.Insert(u.composer.chips.Image(name, image) + " ")
	return true
}

// takeFirstInput treats the command line's prompt as if it had been typed, though never as a command.
func (u *ui) takeFirstInput() {
	attached := true
	for _, piece := range u.launch.Input {
		if piece.Type == protocol.InputLocalImage {
			attached = u.attach(piece.Path, "") && attached
		}
	}
	words := show.Words(u.launch.Input)
	if u.composer.editor.Insert(words); attached && strings.TrimSpace(words) != "" {
		u.send(u.takeDraft(), true)
	}
}

// takeDraft empties the editor into the history.
func (u *ui) takeDraft() string {
	c := &u.composer
	draft := c.editor.Text()
	c.editor.Set("")
	c.history.Add(draft)
	prompt := show.Words(c.chips.Message(draft))
	u.link.inOrder(func() func() {
		if err := u.desk.Remember(prompt); err != nil {
			return func() { u.status.flash(err.Error()) }
		}
		return nil
	})
	return draft
}

func (u *ui) editOutside() {
	edited, err := u.term.Edit(u.composer.chips.Open(u.composer.editor.Text()))
	if err != nil {
		u.transcript.fail(err)
		return
	}
	u.composer.editor.Set(strings.TrimRight(edited, "\n"))
}

func (u *ui) searchHistory() {
	m := &menu{title: "Earlier prompts"}
	m.search = func(query string) {
		var options []option
		for _, entry := range u.composer.history.Search(query) {
			words := show.Words(u.composer.chips.Message(entry))
			options = append(options, option{label: text.OneLine(words[:min(len(words), 400)]), pick: func() { u.composer.recall(entry) }})
			if len(options) == 100 {
				break
			}
		}
		m.offer(options)
	}
	m.search("")
	u.panels.open(m)
}
