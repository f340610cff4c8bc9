package domain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
)

// Manifest is the name of Claude Code's list of servers.
const Manifest = ".mcp.json"

// listed is a server in a Manifest. Keys that only other programs know are ignored.
type listed struct {
	protocol.McpServer
	Type     string `json:"type"`
	Cwd      string `json:"cwd"`
	Disabled bool   `json:"disabled"`
	Enabled  *bool  `json:"enabled"`
	OAuth    struct {
		ClientID     string `json:"clientId"`
		CallbackPort int    `json:"callbackPort"`
	} `json:"oauth"`
}

// parseManifest reads the servers under "mcpServers" or, as plugins also have them, at the top.
// A file that cannot be read gives one faulty entry.
func parseManifest(data []byte, root string, lookup func(string) (string, bool)) (entries []mcp.Entry) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil && len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	var servers map[string]json.RawMessage
	if err == nil {
		err = json.Unmarshal(data, &servers)
	}
	if inner, ok := servers["mcpServers"]; ok {
		servers = nil
		err = json.Unmarshal(inner, &servers)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return []mcp.Entry{{Name: Manifest, Fault: fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)}}
	} else if err != nil {
		return []mcp.Entry{{Name: Manifest, Fault: errors.New(`it must have the form {"mcpServers": {"NAME": {...}}}`)}}
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		server, err := parseListed(servers[name], lookup)
		if !filepath.IsAbs(server.Cwd) {
			server.Cwd = filepath.Join(root, server.Cwd)
		}
		entries = append(entries, mcp.Entry{Name: name, Server: server, Fault: err})
	}
	return entries
}

var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)(:-([^}]*))?\}`) })

func parseListed(data []byte, lookup func(string) (string, bool)) (_ mcp.Server, err error) {
	var l listed
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &l)); ok {
		return mcp.Server{}, fmt.Errorf("its entry in %s has a JSON %s where %s is needed", Manifest, misfit.Value, shape(misfit.Type.Kind().String()))
	}
	expand := func(text string) string {
		return reference().ReplaceAllStringFunc(text, func(found string) string {
			parts := reference().FindStringSubmatch(found)
			value, set := lookup(parts[1])
			if value == "" && parts[2] != "" {
				return parts[3]
			} else if !set {
				err = fmt.Errorf("it needs the variable %s, which is not set", parts[1])
			}
			return value
		})
	}
	l.Command, l.URL, l.Cwd, l.OAuth.ClientID = expand(l.Command), expand(l.URL), expand(l.Cwd), expand(l.OAuth.ClientID)
	for i, arg := range l.Args {
		l.Args[i] = expand(arg)
	}
	for _, pairs := range []map[string]string{l.Env, l.Headers} {
		for name, value := range pairs {
			pairs[name] = expand(value)
		}
	}
	return mcp.Server{McpServer: l.McpServer, Type: l.Type, Cwd: l.Cwd, Enabled: new(!l.Disabled && (l.Enabled == nil || *l.Enabled)), OAuth: mcp.OAuth{ClientID: l.OAuth.ClientID, CallbackPort: l.OAuth.CallbackPort}}, err
}

// shape words a Go kind as JSON has it.
func shape(kind string) string {
	switch kind {
	case "struct", "map":
		return "an object"
	case "slice":
		return "an array"
	case "int":
		return "a whole number"
	}
	return "a " + kind
}
