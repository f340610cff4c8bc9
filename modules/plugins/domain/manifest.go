// Package domain reads manifests, marketplaces and the names of sources.
package domain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	plugins "github.com/lintel/lintel/modules/plugins/contract"
)

// Manifest is a plugin.json of Claude Code or Codex, or what a marketplace says of a plugin.
// Each kind of part is a path or a list of paths; hooks and servers may also stand inline.
type Manifest struct {
	Name        string          `json:"name,omitempty"`
	Version     string          `json:"version,omitempty"`
	Description string          `json:"description,omitempty"`
	Skills      json.RawMessage `json:"skills,omitempty"`
	Commands    json.RawMessage `json:"commands,omitempty"`
	Agents      json.RawMessage `json:"agents,omitempty"`
	Hooks       json.RawMessage `json:"hooks,omitempty"`
	Servers     json.RawMessage `json:"mcpServers,omitempty"`

	LSPServers   json.RawMessage `json:"lspServers,omitempty"`
	Apps         json.RawMessage `json:"apps,omitempty"`
	UserConfig   json.RawMessage `json:"userConfig,omitempty"`
	Dependencies json.RawMessage `json:"dependencies,omitempty"`
}

// ReadManifest gives the first manifest that a plugin has. It needs none.
func ReadManifest(files fs.FS) (m Manifest, err error) {
	for _, name := range []string{".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "plugin.json"} {
		if err := readJSON(files, name, &m); !errors.Is(err, fs.ErrNotExist) {
			return m, err
		}
	}
	return m, nil
}

// maxJSON is the most bytes of a manifest or a marketplace.
const maxJSON = 8 << 20

func readJSON(files fs.FS, name string, into any) error {
	if info, err := fs.Stat(files, name); err == nil && info.Size() > maxJSON {
		return fmt.Errorf("read %s: it is larger than %d MiB", name, maxJSON>>20)
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), into); err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	return nil
}

// Read fills in the parts of a plugin, whose Name, Root and Data are set, from its files and its pin.
func Read(p plugins.Plugin, files fs.FS, pin Pin) (plugins.Plugin, error) {
	own, err := ReadManifest(files)
	if err != nil {
		return p, err
	}
	entry, r := pin.Entry, reader{files: files, root: p.Root}
	p.Version, p.Description = cmp.Or(own.Version, entry.Version), cmp.Or(own.Description, entry.Description)

	// Several entries of a marketplace may share one folder, and each take some of its skills.
	skills := r.paths(entry.Skills)
	if len(skills) == 0 {
		skills = slices.Concat(r.present("skills"), r.paths(own.Skills))
	}
	if len(skills) == 0 && pin.SkillsOnly {
		skills = r.present(".agents/skills", ".claude/skills")
	}
	if len(skills) == 0 && (pin.SkillsOnly || r.present("SKILL.md") != nil) {
		skills = []string{"."}
	}
	if p.Skills = r.absolute(skills); pin.SkillsOnly {
		return p, r.err
	}

	p.Commands = r.absolute(r.listedOr("commands", own.Commands, entry.Commands))
	roles := r.listedOr("agents", own.Agents, entry.Agents)
	for i, role := range roles {
		if strings.HasSuffix(role, ".md") {
			roles[i] = path.Dir(role)
		}
	}
	p.Roles = r.absolute(roles)
	for _, object := range r.objects(r.present("hooks/hooks.json", "hooks.json"), own.Hooks, entry.Hooks) {
		events, _ := json.Marshal(unwrap(object, "hooks")) // it was decoded from JSON
		p.Hooks = append(p.Hooks, events)
	}
	p.Servers = servers(p, r.objects(r.present(".mcp.json", "mcp.json"), own.Servers, entry.Servers))

	p.Ignored = append(r.present("bin", "output-styles", "monitors", ".lsp.json", "settings.json"), r.missing...)
	for kind, size := range map[string]int{
		"lspServers": len(own.LSPServers) + len(entry.LSPServers), "apps": len(own.Apps),
		"userConfig": len(own.UserConfig), "dependencies": len(own.Dependencies) + len(entry.Dependencies),
	} {
		if size > len("[]") {
			p.Ignored = append(p.Ignored, kind)
		}
	}
	slices.Sort(p.Ignored)
	return p, r.err
}

// unwrap gives the object under one of the keys, or else the object itself: files come in both forms.
func unwrap(object map[string]any, keys ...string) map[string]any {
	for _, key := range keys {
		if inner, ok := object[key].(map[string]any); ok {
			return inner
		}
	}
	delete(object, "$schema")
	delete(object, "description")
	return object
}

func servers(p plugins.Plugin, objects []map[string]any) []byte {
	all := map[string]any{}
	for _, object := range objects {
		maps.Copy(all, unwrap(object, "mcpServers", "mcp_servers"))
	}
	if len(all) == 0 {
		return nil
	}
	fill(all, p.Variables())
	for _, server := range all {
		fields, _ := server.(map[string]any)
		for _, key := range []string{"command", "cwd"} {
			if value, _ := fields[key].(string); value == "." || strings.HasPrefix(value, "./") {
				fields[key] = filepath.Join(p.Root, value)
			}
		}
	}
	data, _ := json.Marshal(map[string]any{"mcpServers": all}) // it was decoded from JSON
	return data
}

// fill substitutes in decoded values, where a path needs no escapes.
func fill(value any, variables *strings.Replacer) any {
	switch value := value.(type) {
	case string:
		return variables.Replace(value)
	case []any:
		for i := range value {
			value[i] = fill(value[i], variables)
		}
	case map[string]any:
		for key := range value {
			value[key] = fill(value[key], variables)
		}
	}
	return value
}
