package app

import (
	"cmp"
	"fmt"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	"github.com/lintel/lintel/modules/permission/domain"
)

func (h *hearing) command(script domain.Script) {
	if rule, about := h.rules.Restrict(script); rule.Verdict != permission.Allow {
		h.obey(rule, about)
	}
	changes := script.Changes()
	if changes != "" {
		h.change()
	}
	if changes != "" && h.mode != protocol.ModeYolo {
		if lost := domain.Destroys(h.action.Command, h.action.Typed, h.place, h.action.Dir); lost != "" {
			h.raise(concern{reason: lost, alwaysAsk: true})
		}
	}
	confined := h.level != protocol.SandboxFullAccess
	if why := script.StopsHalfway(h.place); why != "" && h.level == protocol.SandboxWorkspaceWrite && h.action.Beyond == "" && h.action.Unconfined == "" && cmp.Or(h.action.Dir, h.place.Workspace) == h.place.Workspace {
		h.refuse(why)
	}
	switch {
	case h.action.Beyond != "" && h.mode == protocol.ModePlan:
		h.refuse("plan mode runs commands only in its sandbox")
	case confined && h.action.HoldsReaders && h.action.Beyond == "" && (changes == "" || h.mode == protocol.ModePlan):
		h.decision.Sandbox = protocol.SandboxReadOnly
	case confined && (h.action.Beyond != "" || h.action.Unconfined != ""):
		h.leaveSandbox(script, changes)
	case h.commandsAsk == "":
	case changes != "":
		h.askUnlessAllowed(script)
	case confined:
		// Nobody is asked because it only reads, so hold it to that.
		h.decision.Sandbox = protocol.SandboxReadOnly
	}
}

func (h *hearing) askUnlessAllowed(script domain.Script) {
	cover := h.rules.Cover(script, false)
	if len(cover.Open) == 0 {
		h.obey(cover.By[0], "it")
		return
	}
	h.raise(concern{
		reason: h.commandsAsk + " asks, because " + cover.Open.Changes(),
		key:    fmt.Sprintf("run %q %s", h.action.Dir, h.action.Command),
		rules:  cover.Suggest(false, false),
	})
}

// leaveSandbox weighs a command that would run unconfined: at the model's request, or for want of a sandbox.
func (h *hearing) leaveSandbox(script domain.Script, changes string) {
	h.decision.Sandbox = protocol.SandboxFullAccess
	requested, planning := h.action.Unconfined == "", h.mode == protocol.ModePlan
	exposes, cover := script.Exposes(h.place, h.action.Dir), h.rules.Cover(script, true)
	switch {
	case exposes != "":
	case changes == "" && h.action.Beyond == "":
		return
	case len(cover.Open) == 0 && len(cover.By) > 0 && !planning:
		h.obey(cover.By[0], "it outside the sandbox")
		return
	}
	leave := concern{
		reason: h.action.Beyond,
		key:    fmt.Sprintf("leave %t %q %s", planning, h.action.Dir, h.action.Command),
		off:    off("sandbox_approval", h.switches.SandboxApproval),
	}
	if !requested {
		leave.reason = fmt.Sprintf("there is no sandbox here (%s), and %s", h.action.Unconfined, cmp.Or(exposes, changes, h.action.Beyond))
	}
	if exposes == "" && !planning {
		leave.rules = cover.Suggest(requested, true)
	}
	h.raise(leave)
}
