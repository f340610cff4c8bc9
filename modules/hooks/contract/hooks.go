// Package hooks runs the user's own commands at fixed moments of a thread, in the form that scripts
// written for Claude Code expect.
package hooks

// Settings are the user's choices.
type Settings struct {
	// Hooks of a trusted project are added to the user's.
	Hooks Events `json:"hooks,omitzero" config:"literal,additive"`
}

// Events lists the hooks of each moment.
type Events struct {
	SessionStart       []Group `json:"SessionStart,omitempty"`
	UserPromptSubmit   []Group `json:"UserPromptSubmit,omitempty"`
	PreToolUse         []Group `json:"PreToolUse,omitempty"`
	PermissionRequest  []Group `json:"PermissionRequest,omitempty"`
	PostToolUse        []Group `json:"PostToolUse,omitempty"`
	PostToolUseFailure []Group `json:"PostToolUseFailure,omitempty"`
	Stop               []Group `json:"Stop,omitempty"`
}

// Group is hooks that share a matcher.
type Group struct {
	// Matcher picks tools, or the sources of SessionStart: names with | between them, or a regular
	// expression. Without one, all match.
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []Handler `json:"hooks"`
}

// Handler is one hook.
type Handler struct {
	// Type can only be command.
	Type string `json:"type,omitempty"`
	// Command is shell text, or with Args the name of a program.
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Shell is bash or powershell.
	Shell string `json:"shell,omitempty"`
	// If narrows a hook on tools, as in Bash(git *) or Edit(*.go).
	If string `json:"if,omitempty"`
	// Timeout is in seconds.
	Timeout float64 `json:"timeout,omitempty"`
	// OnFailure is warn or block: what happens if the hook crashes, times out or gives a malformed answer.
	OnFailure string `json:"on_failure,omitempty"`
	// Async runs it in the background, where it can inform the model but decide nothing.
	Async bool `json:"async,omitempty"`
	// AsyncRewake is read as Async.
	AsyncRewake bool `json:"asyncRewake,omitempty"`
	// StatusMessage names the hook in messages, in place of its command.
	StatusMessage string `json:"statusMessage,omitempty"`
}
