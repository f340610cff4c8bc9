package domain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Object is a JSON object.
type Object = map[string]any

// View is a call, or one file of a patch, as a script for Claude Code expects it.
type View struct {
	// Name is Claude Code's name for the tool, where it has one, and Own is Lintel's.
	Name, Own string
	Input     Object
	// Updated says that a hook has replaced Input.
	Updated bool
	// removes marks the Edit that stands for the deletion of a file.
	removes bool
}

// twin gives Claude Code's name for a tool, and for the arguments that it names differently.
func twin(tool string) (name string, keys map[string]string) {
	switch tool {
	case "exec_command":
		return "Bash", map[string]string{"cmd": "command", "justification": "description", "timeout_ms": "timeout"}
	case "read_file":
		return "Read", map[string]string{"path": "file_path"}
	case "edit_file":
		return "Edit", map[string]string{"path": "file_path"}
	case "write_file":
		return "Write", map[string]string{"path": "file_path"}
	case "grep":
		return "Grep", map[string]string{"ignore_case": "-i"}
	case "glob":
		return "Glob", nil
	case "web_fetch":
		return "WebFetch", nil
	case "skill":
		return "Skill", map[string]string{"name": "skill"}
	case "spawn_agent":
		return "Agent", map[string]string{"message": "prompt", "task_name": "description"}
	case "propose_plan":
		return "ExitPlanMode", nil
	case "request_user_input":
		return "AskUserQuestion", nil
	}
	return tool, nil
}

// Views shows a valid call. Paths start from dir, or from the user's home.
func Views(call protocol.ToolCall, action tools.Action, dir, home string) []View {
	arguments, _ := decode([]byte(call.Arguments)) // the road has validated them
	name, keys := twin(call.Name)
	changes := action.Plan.Changes
	if len(changes) > 0 && (name != "Edit" && name != "Write" || arguments["delete"] == true) {
		return fileViews(call.Name, changes)
	}
	input := Object{}
	for key, value := range arguments {
		if _, renamed := keys[key]; !renamed && value != nil {
			input[key] = value
		}
	}
	// These go last, so that a stray argument of the same name cannot show a hook what will not run.
	for ours, theirs := range keys {
		if delete(input, theirs); arguments[ours] != nil {
			input[theirs] = arguments[ours]
		}
	}
	if path, ok := input["file_path"].(string); ok && name != call.Name {
		switch {
		case len(changes) == 1:
			path = changes[0].Path
		case strings.HasPrefix(path, "~/"):
			path = filepath.Join(home, path[2:])
		case !filepath.IsAbs(path):
			path = filepath.Join(dir, path)
		}
		input["file_path"] = filepath.Clean(path)
	}
	if name == "Bash" {
		input["command"] = action.Effect.Command
	}
	if name == "Grep" {
		if input["output_mode"] = "content"; input["files_only"] == true {
			input["output_mode"] = "files_with_matches"
		}
		delete(input, "files_only")
	}
	return []View{{Name: name, Own: call.Name, Input: input}}
}

func decode(text []byte) (object Object, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // large integers stay exact
	err = decoder.Decode(&object)
	return object, err
}

// Rebuild turns views that hooks have updated back into a call.
func Rebuild(call protocol.ToolCall, views []View) (protocol.ToolCall, error) {
	name, keys := twin(call.Name)
	arguments := maps.Clone(views[0].Input)
	if views[0].Name != name {
		text, err := patchOf(views)
		if err != nil {
			return call, err
		}
		call.Name, arguments = "apply_patch", Object{"input": text}
	} else {
		for ours, theirs := range keys {
			if delete(arguments, ours); arguments[theirs] != nil {
				arguments[ours] = arguments[theirs]
			}
			delete(arguments, theirs)
		}
		if name == "Grep" {
			arguments["files_only"] = arguments["output_mode"] == "files_with_matches"
			delete(arguments, "output_mode")
		}
		// A script knows nothing of these, and may leave them out.
		original, _ := decode([]byte(call.Arguments))
		for _, key := range []string{"workdir", "tty", "yield_time_ms", "overwrite"} {
			if name != call.Name && arguments[key] == nil && original[key] != nil {
				arguments[key] = original[key]
			}
		}
	}
	text, err := json.Marshal(arguments)
	call.Arguments = string(text)
	return call, err
}

// Outcome adds what a call came to, to the input of a hook.
func Outcome(input Object, view View, result tools.Result) {
	command, isCommand := result.Item.(protocol.CommandExecution)
	switch {
	case result.Failed && isCommand && command.ExitCode != nil:
		input["error"], input["is_interrupt"] = fmt.Sprintf("Exit code %d\n%s", *command.ExitCode, command.AggregatedOutput), false
	case result.Failed:
		input["error"], input["is_interrupt"] = result.Text, false
	case isCommand:
		input["tool_response"] = Object{"stdout": command.AggregatedOutput, "stderr": "", "interrupted": false, "isImage": false}
	case view.Name == "Edit" || view.Name == "Write":
		input["tool_response"] = Object{"filePath": view.Input["file_path"], "success": true}
	case view.Name == "Read":
		input["tool_response"] = Object{"type": "text", "file": Object{"filePath": view.Input["file_path"], "content": result.Text}}
	default:
		input["tool_response"] = Object{"content": []Object{{"type": "text", "text": result.Text}}}
	}
}

// PermissionMode gives Claude Code's name for a mode.
func PermissionMode(setup protocol.Setup) string {
	switch {
	case setup.Mode == protocol.ModePlan:
		return "plan"
	case setup.Mode == protocol.ModeYolo:
		return "bypassPermissions"
	case setup.ApprovalPolicy == protocol.AskNever:
		return "dontAsk"
	case setup.Mode == protocol.ModeEdit:
		return "acceptEdits"
	case setup.Mode == protocol.ModeAuto:
		return "auto"
	}
	return "default"
}
