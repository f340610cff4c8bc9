package domain

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	yamldoc "github.com/lintel/lintel/modules/yamldoc/contract"
)

const (
	section = "mcp_servers"
	bom     = "\uFEFF"
)

// AddServer writes a server into the text of config.yaml, and leaves every other line as it is.
func AddServer(text, name string, server mcp.Server) (string, error) {
	if name == "" || name != plain(name) {
		return "", protocol.Errorf(protocol.CodeInvalid, "a server's name has only letters, digits, - and _")
	}
	if err := Check(server); err != nil {
		return "", protocol.Errorf(protocol.CodeInvalid, "the server %s: %v", name, err)
	}
	switch {
	case server.URL != "" && len(server.Env) > 0:
		return "", protocol.Errorf(protocol.CodeInvalid, "--env goes with a command; give a URL its secrets with --header or --bearer-token")
	case server.Command != "" && (server.Type != "" && server.Type != "stdio" || server.OAuth.ClientID != ""):
		return "", protocol.Errorf(protocol.CodeInvalid, "--client-id and that transport go with a URL, which starts with https:// or http://")
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal([]byte(flow(server)), &members) // it came from JSON
	block := func(indent string) []string {
		lines := []string{indent + key(name) + ":"}
		for _, member := range slices.Sorted(maps.Keys(members)) {
			lines = append(lines, indent+indent+member+": "+string(members[member]))
		}
		return lines
	}
	return edit(text, name, true, func(lines []string, servers *ast.MappingValueNode) []string {
		if servers == nil {
			return slices.Concat(lines, []string{section + ":"}, block("  "))
		}
		indent := "  "
		if mapping, ok := servers.Value.(*ast.MappingNode); ok && mapping.IsFlowStyle {
			at, entry := mapping.Start.Position.Line-1, "{"+key(name)+": "+flow(server)
			if len(mapping.Values) > 0 {
				entry += ", "
			}
			lines[at] = strings.Replace(lines[at], "{", entry, 1)
			return lines
		} else if ok {
			indent = strings.Repeat(" ", depth(lines[lineOf(mapping.Values[0])]))
		}
		return slices.Insert(lines, endOf(lines, lineOf(servers)), block(indent)...)
	})
}

// RemoveServer takes a server's lines out of the text of config.yaml.
func RemoveServer(text, name string) (string, error) {
	return edit(text, name, false, func(lines []string, servers *ast.MappingValueNode) []string {
		if servers == nil {
			return lines
		} else if entry := member(servers.Value, name); entry != nil {
			return slices.Delete(lines, lineOf(entry), endOf(lines, lineOf(entry)))
		}
		return lines
	})
}

// edit changes lines, and then proves that the named server alone has come or gone.
func edit(text, name string, adding bool, change func(lines []string, servers *ast.MappingValueNode) []string) (string, error) {
	// YAML counts it as a line break, so its line numbers would not be ours.
	if strings.Count(text, "\r") != strings.Count(text, "\r\n") {
		return "", protocol.Errorf(protocol.CodeInvalid, "a line ends in a carriage return alone; save the file with LF or CRLF")
	}
	body := strings.ReplaceAll(strings.TrimPrefix(text, bom), "\r\n", "\n")
	before, had, err := without(body, name)
	root, parseErr := yamldoc.Parse(body)
	switch {
	case err != nil || parseErr != nil:
		return "", protocol.Errorf(protocol.CodeInvalid, "it is not a YAML mapping in UTF-8; lintel doctor says more")
	case had && adding:
		return "", protocol.Errorf(protocol.CodeInvalid, "it has a server named %s already; remove that first", name)
	case !had && !adding:
		return "", protocol.Errorf(protocol.CodeInvalid, "it has no server named %q", name)
	}
	var lines []string
	if body != "" {
		lines = strings.Split(strings.TrimSuffix(body, "\n"), "\n")
	}
	body = strings.Join(change(lines, member(root, section)), "\n") + "\n"
	if after, has, err := without(body, name); err != nil || has != adding || !reflect.DeepEqual(before, after) {
		return "", protocol.Errorf(protocol.CodeInvalid, "its layout cannot be changed safely; edit %s there by hand", section)
	}
	if strings.Contains(text, "\r\n") {
		body = strings.ReplaceAll(body, "\n", "\r\n")
	}
	if strings.HasPrefix(text, bom) {
		body = bom + body
	}
	return body, nil
}

// without gives all the settings but one server.
func without(text, name string) (rest map[string]any, had bool, err error) {
	var all map[string]any
	err = yamldoc.Unmarshal(text, &all)
	servers, _ := all[section].(map[string]any)
	_, had = servers[name]
	if delete(servers, name); len(servers) == 0 {
		delete(all, section)
	}
	if len(all) == 0 {
		all = nil
	}
	return all, had, err
}

func member(node ast.Node, name string) *ast.MappingValueNode {
	if mapping, ok := node.(*ast.MappingNode); ok {
		for _, pair := range mapping.Values {
			if pair.Key.GetToken().Value == name {
				return pair
			}
		}
	}
	return nil
}

func lineOf(pair *ast.MappingValueNode) int { return pair.Key.GetToken().Position.Line - 1 }

func depth(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// endOf finds the line after a key's value. Comments that follow the value belong to what comes next.
func endOf(lines []string, start int) int {
	end := start + 1
	for i := end; i < len(lines); i++ {
		content := strings.TrimSpace(lines[i])
		if content == "" || content[0] == '#' {
			continue
		} else if depth(lines[i]) <= depth(lines[start]) && content[0] != '}' {
			break
		}
		end = i + 1
	}
	return end
}

// key quotes a name that YAML would read as something other than text.
func key(name string) string {
	var value any
	if yaml.Unmarshal([]byte(name), &value) == nil && value == name {
		return name
	}
	return flow(name)
}

// flow gives JSON, which is YAML too.
func flow(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // settings always encode
	return strings.TrimSpace(out.String())
}
