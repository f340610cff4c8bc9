package app

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// completion is the list under the editor for a word that starts with /, @ or $.
type completion struct {
	list
	// word is what is being completed. It ends at the caret.
	word string
	// dismissed is a draft for which no list is wanted.
	dismissed string
}

func (c *completion) draw(look show.Look, height int) []text.Line {
	return c.rows(look.Width, min(height, 9), false)
}

// complete brings the list up to date with the editor.
func (u *ui) complete() {
	c, e := &u.composer.completion, &u.composer.editor
	before := e.Text()[:e.Caret()]
	word := before[strings.LastIndexAny(before, " \n\t")+1:]
	if word == "" || e.Text() == c.dismissed || word[0] == '/' && word != before || word[0] == '$' && before[0] == '!' {
		word = ""
	}
	if word == c.word {
		return
	}
	wasFile := strings.HasPrefix(c.word, "@")
	c.word, c.dismissed = word, ""
	if !wasFile || !strings.HasPrefix(word, "@") {
		c.offer(nil)
	}
	if word == "" {
		return
	}
	choice := u.composer.choice
	switch word[0] {
	case '/':
		if u.offerCommands(); word == "/" {
			u.listPrompts()
		}
	case '$':
		var options []option
		for _, skill := range u.session.skills {
			options = append(options, choice("$"+skill.Name, text.OneLine(skill.Description), "$"+skill.Name+" "))
		}
		c.offer(startingFirst(options, word))
	case '@':
		if u.link.client == nil {
			return
		}
		try(u.link, protocol.FileSearch, protocol.FileSearchParams{Place: u.place(), Query: word[1:]}, func(found protocol.Page[protocol.FileMatch], _ error) {
			if c.word != word {
				return
			}
			var options []option
			for _, match := range found.Data {
				options = append(options, choice(match.Path, "", mention(match.Path)))
			}
			c.offer(options)
		})
	}
}

// choice is an option that puts insert in place of the word.
func (c *composer) choice(label, hint, insert string) option {
	return option{label: label, hint: hint, pick: func() { c.editor.Replace(c.editor.Caret()-len(c.completion.word), c.editor.Caret(), insert) }}
}

func (u *ui) offerCommands() {
	var options []option
	for _, command := range u.commands() {
		options = append(options, u.composer.choice("/"+command.name, command.about, "/"+command.name+" "))
	}
	u.composer.completion.offer(startingFirst(options, u.composer.completion.word))
}

// mention leaves a folder open, so that completion goes on inside it.
func mention(path string) string {
	switch {
	case strings.Contains(path, " "):
		return `@"` + path + `" `
	case strings.HasSuffix(path, "/"):
		return "@" + path
	}
	return "@" + path + " "
}

// startingFirst keeps the options whose label holds word after its mark: the exact one, those that start so, then the rest.
func startingFirst(options []option, word string) []option {
	word = strings.ToLower(word[1:])
	rank := func(o option) int {
		label := strings.ToLower(o.label[1:])
		if label == word {
			return 0
		}
		return []int{3, 1, 2}[min(strings.Index(label, word)+1, 2)]
	}
	options = slices.DeleteFunc(options, func(o option) bool { return rank(o) == 3 })
	slices.SortStableFunc(options, func(a, b option) int { return rank(a) - rank(b) })
	return options
}

// completeWith reports whether the list took the key.
func (u *ui) completeWith(key keys.Key) bool {
	c := &u.composer.completion
	if len(c.options) == 0 {
		return false
	}
	switch key.Action {
	case keys.Up, keys.Down:
		c.move(key.Action, 1)
	case keys.Interrupt:
		c.dismissed = u.composer.editor.Text()
	case keys.Queue, keys.Send:
		chosen := c.options[c.chosen]
		if key.Action == keys.Send && strings.TrimPrefix(chosen.label, "@") == strings.TrimPrefix(c.word, "@") {
			return false
		}
		if chosen.pick(); key.Action == keys.Send && c.word[0] == '/' {
			u.submit(false)
		}
	default:
		return false
	}
	u.complete()
	return true
}
