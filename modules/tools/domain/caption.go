package domain

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// caption words a call once for every front end. A tool that it does not know goes by its name and its arguments.
func caption(use protocol.ToolUse, cwd string) (verb, subject string) {
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(use.Arguments, &arguments) // what is no object has no words
	word := func(name string) string { return unquoted(arguments[name]) }
	path := strings.TrimPrefix(word("path"), cwd+string(filepath.Separator))
	within := ""
	if path != "" {
		within = " in " + path
	}
	switch use.Tool {
	case "read_file":
		return "Read", path
	case "grep":
		return "Search", word("pattern") + within
	case "glob":
		return "List", word("pattern") + within
	case "apply_patch", "edit_file", "write_file":
		return "Edit", path
	case "web_fetch":
		return "Fetch", word("url")
	case "architecture_context":
		return "Look up module", word("module")
	case "skill":
		return "Use skill", word("name")
	case "review":
		return "Review", ""
	case "update_plan":
		return "Update the plan", ""
	case "propose_plan":
		return "Propose a plan", ""
	case "request_user_input":
		return "Ask you", ""
	case "memory_save":
		// Later threads obey a note, so the user must see all of it.
		return "Remember", word("name") + ": " + word("description") + "\n" + word("body")
	case "memory_read":
		return "Recall", cmp.Or(word("name"), word("query"))
	case "memory_forget":
		return "Forget", word("name")
	case "run_workflow":
		return "Run workflow", word("name")
	case "save_workflow":
		return "Save workflow", word("name")
	case "tool_search":
		return "Find tools", word("query")
	case "schedule_add":
		return "Schedule", word("prompt")
	}
	return use.Tool, pairs(use.Arguments)
}

// pairs words the arguments of a tool of which nothing is known.
func pairs(given json.RawMessage) string {
	var arguments map[string]json.RawMessage
	if json.Unmarshal(given, &arguments) != nil {
		return unquoted(given)
	}
	var all []string
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		all = append(all, name+": "+unquoted(arguments[name]))
	}
	return strings.Join(all, ", ")
}

// unquoted gives a string's text, and any other value as it is.
func unquoted(value json.RawMessage) string {
	text := string(value)
	_ = json.Unmarshal(value, &text) // only a string changes it
	return text
}
