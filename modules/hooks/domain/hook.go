// Package domain decides which hooks fit a moment, what they are told, and what their answers mean.
package domain

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	hooks "github.com/lintel/lintel/modules/hooks/contract"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// The events.
const (
	SessionStart       = "SessionStart"
	UserPromptSubmit   = "UserPromptSubmit"
	PreToolUse         = "PreToolUse"
	PermissionRequest  = "PermissionRequest"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	Stop               = "Stop"
)

var events = []string{SessionStart, UserPromptSubmit, PreToolUse, PermissionRequest, PostToolUse, PostToolUseFailure, Stop}

// Hook is a handler that has been checked.
type Hook struct {
	hooks.Handler
	Event, Matcher string
	Origin
	matches func(string) bool
}

// Origin is the plugin that brings a hook. It is zero for one from the settings.
type Origin struct {
	Plugin string
	// Data is a folder that the hook may count on.
	Data string
	Env  []string
}

// FromSettings checks the hooks of the settings.
func FromSettings(set hooks.Events) (all []Hook, err error) {
	for i, groups := range [][]hooks.Group{set.SessionStart, set.UserPromptSubmit, set.PreToolUse, set.PermissionRequest, set.PostToolUse, set.PostToolUseFailure, set.Stop} {
		some, faults := compile(events[i], groups, Origin{})
		if len(faults) > 0 {
			return nil, protocol.Errorf(protocol.CodeInvalid, "hooks.%s", faults[0])
		}
		all = append(all, some...)
	}
	return all, nil
}

// FromPlugin reads a plugin's hooks, and says of each that cannot run here why not.
func FromPlugin(text []byte, origin Origin) (all []Hook, faults []string) {
	var byEvent map[string]json.RawMessage
	if err := json.Unmarshal(text, &byEvent); err != nil {
		return nil, []string{err.Error()}
	}
	for _, event := range slices.Sorted(maps.Keys(byEvent)) {
		var groups []hooks.Group
		if !slices.Contains(events, event) {
			faults = append(faults, event+": Lintel has no such event")
		} else if err := json.Unmarshal(byEvent[event], &groups); err != nil {
			faults = append(faults, event+": "+err.Error())
		} else {
			some, bad := compile(event, groups, origin)
			all, faults = append(all, some...), append(faults, bad...)
		}
	}
	return all, faults
}

func compile(event string, groups []hooks.Group, origin Origin) (all []Hook, faults []string) {
	for _, group := range groups {
		matches, err := matcher(group.Matcher)
		if err == nil && len(group.Hooks) == 0 {
			err = errors.New("a group needs a list of hooks")
		}
		if err != nil {
			faults = append(faults, event+": "+err.Error())
			continue
		}
		for _, handler := range group.Hooks {
			handler.Async = handler.Async || handler.AsyncRewake
			// A plugin that says ./ means its own script, never one of the project's.
			if rest, ok := strings.CutPrefix(handler.Command, "./"); ok && origin.Plugin != "" {
				if handler.Command = `"${CLAUDE_PLUGIN_ROOT}"/` + rest; handler.Args != nil {
					handler.Command = "${CLAUDE_PLUGIN_ROOT}/" + rest
				}
			}
			if err := check(handler); err != nil {
				faults = append(faults, event+": "+err.Error())
			} else {
				all = append(all, Hook{handler, event, group.Matcher, origin, matches})
			}
		}
	}
	return all, faults
}

func check(h hooks.Handler) error {
	switch {
	case h.Type != "" && h.Type != "command":
		return fmt.Errorf("the type of a hook must be command, not %q", h.Type)
	case strings.TrimSpace(h.Command) == "":
		return errors.New("a hook needs a command")
	case !slices.Contains([]string{"", "warn", "block"}, h.OnFailure):
		return errors.New("on_failure must be warn or block")
	case !slices.Contains([]string{"", "bash", "powershell"}, h.Shell):
		return errors.New("shell must be bash or powershell")
	case h.Timeout < 0:
		return errors.New("timeout must be a positive number of seconds")
	case h.Async && h.OnFailure == "block":
		return errors.New("an async hook cannot block")
	case strings.Contains(h.If, "(") != strings.HasSuffix(h.If, ")"):
		return errors.New("if must be a tool's name, or have the form Bash(git *)")
	}
	return nil
}

// Line is all that the hook runs.
func (h Hook) Line() string { return strings.Join(append([]string{h.Command}, h.Args...), " ") }

// Name tells a person or a model which hook is meant.
func (h Hook) Name() string {
	name := fmt.Sprintf("the %s hook `%s`", h.Event, plaintext.Clip(cmp.Or(h.StatusMessage, strings.Join(strings.Fields(h.Line()), " ")), 80))
	if h.Plugin != "" {
		name += " of the plugin " + h.Plugin
	}
	return name
}

// Limit is how long the hook may run.
func (h Hook) Limit() time.Duration {
	usual := 600.0
	if h.Event == UserPromptSubmit {
		usual = 30
	}
	return time.Duration(min(cmp.Or(h.Timeout, usual), 24*3600) * float64(time.Second))
}

// Describe shows the hook whole, with when it runs.
func (h Hook) Describe() string {
	return strings.Join(strings.Fields(h.Event+" "+h.Matcher+" "+h.If), " ") + ": " + h.Line()
}
