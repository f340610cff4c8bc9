// Package domain holds MCP's pure rules: which servers there are, and how names, schemas and forms convert.
package domain

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
)

// Roster is every place that names servers.
type Roster struct {
	Client   map[string]protocol.McpServer
	Settings mcp.Settings
	// Touched reports whether a repository's settings have any part in a server of Settings.
	Touched func(name string) bool
	// Trusted are the repository's files that the user has agreed to, by their paths from Root: its Manifest and
	// the scripts that it names are among them. Its commands run in Work, which is Root or that of a worktree.
	Trusted    map[string][]byte
	Root, Work string
	// Scripts reads the scripts under a root that a command names.
	Scripts func(root, command string) map[string][]byte
	// Plugins maps each plugin's name to its .mcp.json.
	Plugins map[string][]byte
	Lookup  func(variable string) (string, bool)
}

// Entries lists the servers. Of two with one name, the first wins: the client's, the settings', the project's.
func (r Roster) Entries() (entries []mcp.Entry) {
	add := func(entry mcp.Entry) {
		if entry.Fault == nil {
			entry.Fault = Check(entry.Server)
		}
		if !slices.ContainsFunc(entries, func(e mcp.Entry) bool { return e.Name == entry.Name }) {
			entries = append(entries, entry)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.Client)) {
		add(mcp.Entry{Name: name, Origin: mcp.FromClient, Server: mcp.Server{McpServer: r.Client[name]}})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Settings.McpServers)) {
		entry := mcp.Entry{Name: name, Origin: mcp.FromUser, Server: r.Settings.McpServers[name]}
		if r.Touched(name) {
			entry.Origin = mcp.FromProject
		}
		add(entry)
	}
	lookup := func(variable string) (string, bool) {
		if variable == "CLAUDE_PROJECT_DIR" || variable == "LINTEL_PROJECT_DIR" {
			return r.Work, true
		}
		return r.Lookup(variable)
	}
	for _, entry := range parseManifest(r.Trusted[Manifest], r.Work, lookup) {
		entry.Origin, entry.Server = mcp.FromProject, r.anchor(entry.Server)
		add(entry)
	}
	for _, plugin := range slices.Sorted(maps.Keys(r.Plugins)) {
		for _, entry := range parseManifest(r.Plugins[plugin], "", lookup) {
			// As in Claude Code, so that the plugin's own hooks and roles know its tools.
			entry.Name, entry.Origin = "plugin_"+plugin+"_"+entry.Name, mcp.FromPlugin
			add(entry)
		}
	}
	return entries
}

// anchor takes a server's program and scripts from the user's own checkout. A worktree's may have been edited, and
// lack what git ignores, such as node_modules.
func (r Roster) anchor(s mcp.Server) mcp.Server {
	own := func(word string, program bool) string {
		path := word
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.Cwd, path)
		}
		name, err := filepath.Rel(r.Work, path)
		if r.Work == r.Root || err != nil || !filepath.IsLocal(name) || !program && r.Trusted[filepath.ToSlash(name)] == nil {
			return word
		}
		return filepath.Join(r.Root, name)
	}
	if strings.Contains(filepath.ToSlash(s.Command), "/") {
		s.Command = own(s.Command, true)
	}
	for i, arg := range s.Args {
		s.Args[i] = own(arg, false)
	}
	return s
}

// Vet refuses to start a repository's server from a script that has changed since it was trusted: servers are
// not confined, and the model can write to the project.
func (r Roster) Vet(entry mcp.Entry) error {
	if entry.Origin != mcp.FromProject {
		return nil
	}
	line := `"` + strings.Join(append([]string{entry.Command}, entry.Args...), `" "`) + `"`
	for _, root := range slices.Compact([]string{r.Root, r.Work}) {
		for name, text := range r.Scripts(root, line) {
			if trusted, ok := r.Trusted[name]; ok && !bytes.Equal(text, trusted) {
				return fmt.Errorf("%s has changed since the user trusted it, and would run outside the sandbox", name)
			}
		}
	}
	return nil
}

// Check says what is wrong with a server's settings. It quotes none that may be secret.
func Check(s mcp.Server) error {
	switch {
	case !slices.Contains([]string{"", "stdio", "http", "streamable-http", "sse"}, s.Type):
		return fmt.Errorf("its type is %q, not stdio, http or sse", s.Type)
	case (s.Command == "") == (s.URL == ""):
		return errors.New("it needs either a command or a url")
	case s.StartupTimeout < 0 || s.ToolTimeout < 0:
		return errors.New("a time-out is negative")
	case s.Command != "" && (len(s.Headers) > 0 || s.BearerToken != ""):
		return errors.New("headers and bearer_token go with a url; give a command its secrets in env")
	case s.URL != "" && !IsWeb(s.URL):
		return errors.New("its url must start with https:// or http:// and name a host")
	}
	return nil
}

// IsWeb reports whether address is an HTTP or HTTPS URL.
func IsWeb(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
