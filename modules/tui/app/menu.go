package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/modules/tui/domain/editor"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// option is one choice. In a menu without search, its key or its number picks it.
type option struct {
	label, hint, key string
	// detail is shown whole, under the label.
	detail string
	pick   func()
	// wary says that its key only goes to it, and only if nothing else is typed, so that no prompt can pick it.
	wary bool
}

// list is options of which one is chosen.
type list struct {
	options []option
	chosen  int
}

func (l *list) offer(options []option) { l.options, l.chosen = options, 0 }

func (l *list) move(action keys.Action, page int) {
	n := max(len(l.options), 1)
	switch action {
	case keys.Up:
		l.chosen = (l.chosen + n - 1) % n
	case keys.Down:
		l.chosen = (l.chosen + 1) % n
	case keys.PageUp:
		l.chosen = max(l.chosen-page, 0)
	case keys.PageDown:
		l.chosen = min(l.chosen+page, n-1)
	}
}

// rows gives the options around the chosen one. Numbered ones are wrapped, and others cut to one row.
func (l *list) rows(width, height int, numbered bool) (rows []text.Line) {
	cut := len(l.options) > height && height > 2
	if height = max(height, 1); cut {
		height--
	}
	top := max(min(l.chosen-height/2, len(l.options)-height), 0)
	visible := l.options[top:min(top+height, len(l.options))]
	labels, hinted := 0, 0
	for _, o := range l.options {
		if o.hint != "" {
			labels = max(labels, text.Width(text.Clean(o.label)))
		}
	}
	hint := func(o option) string { return o.hint }
	if room := width - 4 - min(labels, width/2); !numbered {
		hint = func(o option) string { return shortened(o.hint, room) }
	}
	for _, o := range l.options {
		hinted = max(hinted, text.Width(hint(o)))
	}
	if !numbered {
		labels = min(labels, max(width-4-hinted, width/2))
	}
	for i, o := range visible {
		mark, label := text.Row(text.Spaces(2)), text.Row(text.Default.Of(o.label))
		if top+i == l.chosen {
			mark, label = text.Row(text.Accent.Bold("› ")), text.Row(text.Accent.Bold(o.label))
		}
		if !numbered {
			if o.hint != "" {
				label = label.Clip(labels).Pad(labels).With(text.Muted.Of("  " + hint(o)))
			}
			rows = append(rows, label.After(mark.Spans...).Clip(width))
			continue
		}
		key := o.key
		if key == "" && top+i < 9 {
			key = fmt.Sprint(top + i + 1)
		}
		mark = mark.With(text.Muted.Of(key)).Pad(5)
		under := o.detail
		if 7+labels+hinted <= width {
			label = label.Pad(labels).With(text.Muted.Of("  " + o.hint))
		} else {
			under = strings.TrimSpace(o.hint + "\n" + under)
		}
		rows = slices.Concat(rows, label.Wrap(width, mark.Spans...), text.Hang(text.Lines(under, text.Style{Colour: text.Muted}), width, text.Spaces(5)))
	}
	if cut {
		rows = append(rows, text.Row(text.Muted.Of(fmt.Sprintf("  %d of %d", l.chosen+1, len(l.options)))))
	}
	return rows
}

// shortened drops the last parts of a hint rather than have one cut.
func shortened(hint string, room int) string {
	for text.Width(hint) > room && strings.Contains(hint, " · ") {
		hint = hint[:strings.LastIndex(hint, " · ")]
	}
	return hint
}

// menu is a panel that asks for a choice.
type menu struct {
	list
	title string
	body  func(show.Look) []text.Line
	// search, if set, hears each change of what the user types, and offers options.
	search func(query string)
	query  editor.Editor
	// empty is shown in place of no options, and foot adds to the usual hints.
	empty, foot string
	// other hears the keys that the menu has no use for, and cancel its end without a choice. Either may be nil.
	other  func(keys.Key)
	cancel func()
	full   bool
	page   int
	// typed says that some text has been typed at it.
	typed bool
}

// filter makes the menu search options by the words of their labels.
func (m *menu) filter(all []option) {
	m.search = func(query string) {
		m.offer(slices.DeleteFunc(slices.Clone(all), func(o option) bool {
			return slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(strings.ToLower(o.label), word) })
		}))
	}
	m.search(m.query.Text())
}

func (m *menu) fullScreen() bool { return m.full }

func (m *menu) press(key keys.Key) bool {
	before := m.query.Text()
	switch {
	case dismisses(key):
		if m.cancel != nil {
			m.cancel()
		}
		return true
	case confirms(key) && len(m.options) > 0:
		m.options[m.chosen].pick()
		return true
	case key.Action == keys.Up, key.Action == keys.Down, key.Action == keys.PageUp, key.Action == keys.PageDown:
		m.move(key.Action, m.page)
	case key.Action == keys.Search:
		m.move(keys.Down, 0)
	case m.search != nil && key.Action != keys.Newline && m.query.Press(key, 1<<20):
		if m.query.Text() != before {
			m.search(m.query.Text())
		}
	case m.other != nil:
		m.other(key)
	case m.search == nil && key.Name != "paste" && key.Text != "":
		return m.shortcut(key.Text)
	}
	return false
}

// shortcut reports whether a typed character has picked an option.
func (m *menu) shortcut(typed string) bool {
	first := !m.typed
	m.typed = true
	for i, o := range m.options {
		named := strings.EqualFold(typed, o.key) || typed == fmt.Sprint(i+1)
		switch {
		case named && !o.wary:
			o.pick()
			return true
		case named && first:
			m.chosen = i
		case o.wary && m.chosen == i:
			m.chosen = 0
		}
	}
	return false
}

func (m *menu) draw(look show.Look, height int) (lines []text.Line, caret *Point) {
	foot := hints(look, "↑↓ choose", "enter confirm", m.foot, "esc cancel")
	if !m.full {
		lines = text.Hang(text.Lines(m.title, text.Style{Bold: true}), look.Width, text.Accent.Bold("? "))
	}
	if m.body != nil {
		lines = append(lines, m.body(look)...)
	}
	if lines = append(lines, text.Line{}); m.search != nil {
		rows, _, x := m.query.View(look.Width-4, 1)
		if m.query.Text() == "" {
			rows[0] = text.Row(text.Muted.Of("Type to search"))
		}
		caret = &Point{x + 4, len(lines)}
		lines = append(lines, rows[0].After(text.Muted.Of("  / ")), text.Line{})
	}
	if m.page = height - len(lines) - len(foot) - 1; !m.full {
		m.page = min(m.page, 14)
	}
	if lines = append(lines, m.rows(look.Width, m.page, m.search == nil)...); len(m.options) == 0 {
		empty := m.empty
		if empty == "" || m.query.Text() != "" {
			empty = "Nothing matches."
		}
		lines = append(lines, look.Aside(empty)...)
	}
	if !m.full {
		return slices.Concat(lines, []text.Line{{}}, foot), caret
	}
	if caret != nil {
		caret.Y++
	}
	return framed(text.Row(text.Spaces(2), text.Default.Bold(m.title)).Clip(look.Width), lines, foot, height), caret
}
