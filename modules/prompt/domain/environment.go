// Package domain words the sections, and keeps them within their budgets.
package domain

import (
	"cmp"
	_ "embed"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
)

//go:embed base.md
var base string

// Base is the system prompt.
func Base() prompt.Section {
	return prompt.Section{Name: "base", Text: strings.TrimSpace(base), Stable: true}
}

// Environment says where the model works, and what it may do there.
func Environment(s prompt.Situation, shell string) prompt.Section {
	text := fmt.Sprintf("Working folder: %s\nSystem: %s/%s, shell %s\nDate: %s\n", s.Cwd, runtime.GOOS, runtime.GOARCH, shell, s.Now.Format(time.DateOnly))
	switch {
	case s.ReadOnly && (!s.Unconfined || s.HoldsReaders):
		text += "You may only read: edits are refused, and commands cannot write outside $TMPDIR. " + temporary
	case s.ReadOnly:
		text += "You may only read: edits are refused, and so are commands that do more."
	default:
		text += fmt.Sprintf("Mode: %s. %s", s.Mode, authority(s))
	}
	if s.Unattended {
		text += "\nNobody is there to answer or approve."
	}
	return prompt.Section{Name: "environment", Text: text}
}

// temporary holds wherever there is a sandbox: where /tmp cannot be given an overlay, it is read-only.
const temporary = "$TMPDIR is a private folder that goes on exit. /tmp shows the user's files, but writes there stay private or fail."

func authority(s prompt.Situation) string {
	level, policy, asks := protocol.SandboxWorkspaceWrite, protocol.AskOnRequest, ""
	switch s.Mode {
	case protocol.ModePlan:
		return "Change nothing: commands can only read. Investigate, then call propose_plan; the user's yes ends this mode."
	case protocol.ModeBuild:
		policy, asks = protocol.AskUntrusted, "The user approves each edit. "
	case protocol.ModeEdit:
		policy = protocol.AskUntrusted
	case protocol.ModeYolo:
		level = protocol.SandboxFullAccess
	case protocol.ModeAuto:
	}
	level, policy = cmp.Or(s.Sandbox, level), cmp.Or(s.ApprovalPolicy, policy)
	switch policy {
	case protocol.AskUntrusted:
		asks += "The user approves each command that does more than read. "
	case protocol.AskNever:
		asks = "Nobody is asked: what needs approval is refused. "
	case protocol.AskOnRequest:
		asks = ""
	}
	writes := "write only in the workspace and $TMPDIR"
	if s.Module != "" {
		if writes = "write only in your module and $TMPDIR"; level == protocol.SandboxFullAccess {
			level = protocol.SandboxWorkspaceWrite
		}
	}
	switch level {
	case protocol.SandboxFullAccess:
		return asks + "Commands run without a sandbox, so take care."
	case protocol.SandboxReadOnly:
		writes = "cannot write outside $TMPDIR"
	case protocol.SandboxWorkspaceWrite:
	}
	if s.Unconfined && s.Module != "" {
		return asks + "There is no sandbox, so any command that does more than read is refused. Use the file tools."
	} else if s.Unconfined {
		return asks + "There is no sandbox, so any command that does more than read needs approval. Prefer the file tools."
	}
	text := asks + "Commands are sandboxed: they " + writes + ", and reach only approved hosts."
	if policy != protocol.AskNever && s.Module == "" && !s.Unattended {
		text += " If that blocks a needed one, rerun it with require_escalated."
	}
	return text + " " + temporary
}
