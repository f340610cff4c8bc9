package app

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// savedPrompts are the slash commands that plugins, the user and MCP servers bring.
type savedPrompts struct {
	saved  []protocol.SlashCommand
	served []protocol.McpPrompt
}

// listPrompts asks anew each time a command is begun, since servers connect in their own time.
func (u *ui) listPrompts() {
	if !u.session.ready() {
		return
	}
	refresh := func() {
		if c := &u.composer.completion; strings.HasPrefix(c.word, "/") && c.chosen == 0 {
			u.offerCommands()
		}
	}
	try(u.link, protocol.SlashCommandList, u.place(), func(page protocol.Page[protocol.SlashCommand], _ error) {
		u.session.prompts.saved = page.Data
		refresh()
	})
	try(u.link, protocol.McpPromptList, u.session.ref(), func(page protocol.Page[protocol.McpPrompt], _ error) {
		u.session.prompts.served = page.Data
		refresh()
	})
}

// withPrompts adds the saved prompts whose names no command has. Each is sent with the images of the draft that calls it.
func (u *ui) withPrompts(all []command) []command {
	images := u.composer.chips.Images(u.composer.editor.Text())
	add := func(name, hint, about string, run func(string)) {
		if !slices.ContainsFunc(all, func(c command) bool { return c.name == name }) {
			all = append(all, command{name, text.OneLine(hint + " " + about), openThread, run})
		}
	}
	for _, saved := range u.session.prompts.saved {
		add(saved.Name, saved.ArgumentHint, saved.Description, func(rest string) {
			ask(u.link, protocol.SlashCommandExpand, protocol.SlashCommandExpandParams{Place: u.place(), Name: saved.Name, Arguments: rest}, func(expanded protocol.SlashCommandText) {
				u.send(expanded.Text+images, true)
			})
		})
	}
	for _, served := range u.session.prompts.served {
		hint := ""
		for _, argument := range served.Arguments {
			hint += " " + strings.ToUpper(argument.Name)
		}
		add(served.Server+":"+served.Name, hint, served.Description, func(rest string) { u.fillPrompt(served, rest, images) })
	}
	return all
}

// fillPrompt gives each blank a word or a quoted phrase, and the last one all the rest. Without a blank, that follows the prompt.
func (u *ui) fillPrompt(prompt protocol.McpPrompt, rest, images string) {
	params := protocol.McpPromptGetParams{ThreadID: u.session.thread.ID, Server: prompt.Server, Name: prompt.Name, Arguments: map[string]string{}}
	for i, argument := range prompt.Arguments {
		value, after := firstPhrase(rest)
		if i == len(prompt.Arguments)-1 && after != "" {
			value, after = rest, ""
		}
		if rest = after; value != "" {
			params.Arguments[argument.Name] = value
		}
	}
	ask(u.link, protocol.McpPromptGet, params, func(filled protocol.McpPromptResult) {
		var pieces []string
		for _, piece := range filled.Input {
			if piece.Type != protocol.InputText {
				piece.Text = u.composer.chips.Image("from "+prompt.Server, piece)
			}
			pieces = append(pieces, piece.Text)
		}
		u.send(strings.TrimSpace(strings.Join(append(pieces, rest), "\n\n"))+images, true)
	})
}

func firstPhrase(words string) (phrase, rest string) {
	for _, quote := range []string{`"`, "'"} {
		if inner, opened := strings.CutPrefix(words, quote); opened && strings.Contains(inner, quote) {
			phrase, rest, _ = strings.Cut(inner, quote)
			return phrase, strings.TrimSpace(rest)
		}
	}
	phrase, rest, _ = strings.Cut(words, " ")
	return phrase, strings.TrimSpace(rest)
}
