package adapters

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	"github.com/lintel/lintel/modules/prompt/domain"
)

// saved is a command's text, or why it cannot be read.
type saved struct {
	text string
	err  error
}

// saved gathers the commands by name. The first with a name wins.
func (s Sources) saved() map[string]saved {
	all := map[string]saved{}
	keep := func(path string, read func() (string, error)) {
		name, isCommand := strings.CutSuffix(strings.ReplaceAll(filepath.ToSlash(path), "/", ":"), ".md")
		if _, taken := all[name]; isCommand && !taken {
			text, err := read()
			all[name] = saved{text, err}
		}
	}
	for path, data := range s.Trusted {
		if name, ok := strings.CutPrefix(path, ".lintel/commands/"); ok {
			keep(name, func() (string, error) { return decode(data) })
		}
	}
	parts := []Part{{Path: filepath.Join(s.Home, "commands")}}
	if s.User != "" {
		parts = append(parts, Part{Path: filepath.Join(s.User, ".claude", "commands")}, Part{Path: filepath.Join(s.User, ".codex", "prompts")})
	}
	for _, part := range append(parts, s.CommandDirs...) {
		top, err := filepath.EvalSymlinks(part.Path)
		if err != nil {
			continue
		}
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error { // a folder that cannot be listed holds none
			if err == nil && !entry.IsDir() {
				name := strings.TrimPrefix(path, top+string(filepath.Separator))
				if path == top {
					name = entry.Name()
				}
				keep(filepath.Join(part.Plugin, name), func() (string, error) {
					text, err := readText(path, "")
					return part.fill(text), err
				})
			}
			return nil
		})
	}
	return all
}

// command is a slash command, and why it cannot be used.
type command struct {
	domain.Command
	err error
}

func (s Sources) commands() (list []command) {
	all := s.saved()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		parsed, err := domain.ParseCommand(name, all[name].text)
		if all[name].err != nil {
			err = all[name].err
		}
		if err != nil {
			parsed.Description = plaintext.Quote("Cannot be read: " + err.Error())
		}
		list = append(list, command{parsed, err})
	}
	return list
}

// Commands lists the slash commands by name.
func (s Sources) Commands() []protocol.SlashCommand {
	list := []protocol.SlashCommand{}
	for _, c := range s.commands() {
		list = append(list, c.SlashCommand)
	}
	return list
}

// Expand gives the prompt that a slash command stands for.
func (s Sources) Expand(name, arguments string) (string, error) {
	name = strings.TrimPrefix(name, "/")
	var fits []command
	var names []string
	for _, c := range s.commands() {
		if c.Name == name {
			fits = []command{c}
			break
		} else if strings.HasSuffix(c.Name, ":"+name) {
			fits, names = append(fits, c), append(names, "/"+c.Name)
		}
	}
	switch {
	case len(fits) == 0:
		return "", protocol.Errorf(protocol.CodeNotFound, "there is no command %q", "/"+name)
	case len(fits) > 1:
		return "", protocol.Errorf(protocol.CodeInvalid, "/%s may mean %s", name, strings.Join(names, " or "))
	case fits[0].err != nil:
		return "", protocol.Errorf(protocol.CodeInvalid, "read the command /%s: %v", name, fits[0].err)
	}
	return fits[0].Expand(arguments), nil
}
