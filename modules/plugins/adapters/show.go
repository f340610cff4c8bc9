package adapters

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lintel/lintel/modules/plugins/domain"
)

const noPlugins = "No plugins. Add one with `lintel plugin install SOURCE`."

func say(out io.Writer, format string, args ...any) { fmt.Fprintf(out, format+"\n", args...) }

// shown quotes a text that a terminal would take for more than text.
func shown(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}

func brief(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > 160 {
		runes = append(runes[:159], '…')
	}
	return shown(string(runes))
}

func section(out io.Writer, title string, lines []string) {
	if len(lines) > 0 {
		say(out, "%s:", title)
	}
	for _, line := range lines {
		say(out, "  %s", shown(line))
	}
}

// preview shows all that a candidate would bring. One that brings nothing is an error.
func (b *bench) preview(next candidate) error {
	plugin, err := domain.Read(b.place(next.name), os.DirFS(next.dir), next.pin)
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(next.pin.Files))
	// under names the files with an ending that are among the parts, or below them.
	under := func(parts []string, ending string) (found []string) {
		for _, name := range names {
			full := filepath.Join(plugin.Root, name) + string(filepath.Separator)
			if strings.HasSuffix("/"+name, ending) && slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(full, part+string(filepath.Separator)) }) {
				found = append(found, path.Base(strings.TrimSuffix(path.Join(next.name, name), ending)))
			}
		}
		return found
	}
	skills, commands, roles := under(plugin.Skills, "/SKILL.md"), under(plugin.Commands, ".md"), under(plugin.Roles, ".md")
	hooks, faults := b.Hooks(plugin)
	servers := describeServers(plugin.Servers)
	unused := slices.Concat(plugin.Ignored, faults)
	if len(skills)+len(commands)+len(roles)+len(hooks)+len(servers) == 0 {
		switch {
		case next.pin.SkillsOnly:
			return errors.New("it has no SKILL.md; --path names a folder inside it")
		case len(unused) > 0:
			return fmt.Errorf("it has only parts that Lintel does not use: %s", shown(strings.Join(unused, ", ")))
		}
		return errors.New("it has no skills, commands, agents, hooks or MCP servers; --path names a folder inside it")
	}

	say(b.Out, "%s from %s", strings.TrimSpace(next.name+" "+brief(plugin.Version)), shown(next.pin.Resolved.String()))
	if plugin.Description != "" {
		say(b.Out, "%s", brief(plugin.Description))
	}
	for i, found := range [][]string{skills, commands, roles} {
		if len(found) > 0 {
			say(b.Out, "%s: %s", []string{"Skills", "Commands", "Agent roles"}[i], shown(strings.Join(found, ", ")))
		}
	}
	section(b.Out, "Hooks, which run with your full access", hooks)
	section(b.Out, "MCP servers, which run with your full access or get what the model sends them", servers)
	section(b.Out, "Not used by Lintel", unused)
	return nil
}

// describeServers shows each server's whole definition: its variables and headers matter as much as its command.
func describeServers(text []byte) (lines []string) {
	var file struct{ McpServers map[string]any }
	_ = json.Unmarshal(text, &file) // it is nil, or came out of an encoder
	for _, name := range slices.Sorted(maps.Keys(file.McpServers)) {
		var line strings.Builder
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(file.McpServers[name])
		lines = append(lines, name+": "+strings.TrimSpace(line.String()))
	}
	return lines
}

// List prints the plugins, and reads all their files to check them.
func (in Installer) List() error {
	lock, failed := in.lock()
	if len(lock.Plugins) == 0 && failed == nil {
		say(in.Out, noPlugins)
	}
	for _, name := range slices.Sorted(maps.Keys(lock.Plugins)) {
		pin := lock.Plugins[name]
		plugin, err := in.open(name, pin, true)
		failed = errors.Join(failed, err)
		say(in.Out, "%s from %s", strings.TrimSpace(name+" "+brief(plugin.Version)), shown(pin.Resolved.String()))
		if plugin.Description != "" {
			say(in.Out, "  %s", brief(plugin.Description))
		}
	}
	return failed
}
