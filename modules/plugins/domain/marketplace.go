package domain

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// MarketplaceFiles are where Claude Code and Codex keep a marketplace, from its root.
var MarketplaceFiles = []string{".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json", "marketplace.json"}

// Marketplace is a list of plugins.
type Marketplace struct {
	Name     string
	Metadata struct{ PluginRoot string }
	Plugins  []Entry
}

// Entry is one plugin of a marketplace.
type Entry struct {
	Manifest
	Source json.RawMessage
}

// ReadMarketplace reads the named file, or without a name the first of the MarketplaceFiles.
func ReadMarketplace(files fs.FS, name string) (m Marketplace, err error) {
	names := MarketplaceFiles
	if name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if err := readJSON(files, name, &m); !errors.Is(err, fs.ErrNotExist) {
			return m, err
		}
	}
	return m, errors.New("it has no marketplace.json")
}

// Find gives a plugin's entry and its source. A source without a Location is a Path in the marketplace's own.
func (m Marketplace) Find(name string) (Manifest, Source, error) {
	i := slices.IndexFunc(m.Plugins, func(e Entry) bool { return strings.EqualFold(e.Name, name) })
	if i < 0 {
		return Manifest{}, Source{}, fmt.Errorf("it has no plugin %q; `lintel plugin marketplace list MARKETPLACE` shows those that it has", name)
	}
	entry := m.Plugins[i]
	var from struct{ Source, Path, URL, Repo, Ref, SHA, SHA256 string }
	if json.Unmarshal(entry.Source, &from.Path) == nil {
		from.Source = "local"
	} else if err := json.Unmarshal(entry.Source, &from); err != nil {
		return Manifest{}, Source{}, fmt.Errorf("read the source of %q: %w", name, err)
	}
	source := Source{Path: from.Path, Ref: cmp.Or(from.SHA, from.Ref), SHA256: from.SHA256}
	switch from.Source {
	case "local":
		if !strings.HasPrefix(from.Path, ".") {
			source.Path = path.Join(m.Metadata.PluginRoot, from.Path)
		}
		return entry.Manifest, source, nil
	case "github", "url", "git", "git-subdir", "archive":
		location := cmp.Or(from.URL, from.Repo)
		if source.Location = cmp.Or(GitHub(location), location); !source.IsURL() {
			return Manifest{}, Source{}, fmt.Errorf("the source of %q is not a URL", name)
		}
		return entry.Manifest, source, nil
	}
	return Manifest{}, Source{}, fmt.Errorf("%q has a source of the kind %q; Lintel installs from folders, git repositories and archives", name, from.Source)
}
