package app

import (
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	"github.com/lintel/lintel/modules/permission/domain"
)

// hearing is the weighing of one action. Without concerns, its decision stands.
type hearing struct {
	preset
	action   permission.Action
	place    domain.Place
	rules    *domain.Rules
	switches protocol.Granular

	decision permission.Decision
	concerns []concern
}

// concern is one reason to ask or to refuse.
type concern struct {
	reason            string
	denied, alwaysAsk bool
	// key is what a yes for the thread settles, and rules are what "always" saves. Either may be empty.
	key   string
	rules []string
	// off names the granular switch that turns this question into a refusal, if one does.
	off string
}

func (c concern) refusal(setup protocol.Setup) string {
	switch {
	case c.denied:
		return c.reason
	case setup.ApprovalPolicy == protocol.AskNever:
		return c.reason + ", and the approval policy is never to ask"
	case c.off != "":
		return c.reason + ", and approval_granular." + c.off + " is off"
	}
	return ""
}

// narrowed has a switch off if either has, so that no client undoes the user's settings.
func narrowed(a, b protocol.Granular) protocol.Granular {
	both := func(a, b *bool) *bool {
		if a != nil && !*a {
			return a
		}
		return b
	}
	return protocol.Granular{
		SandboxApproval: both(a.SandboxApproval, b.SandboxApproval), Rules: both(a.Rules, b.Rules),
		RequestPermissions: both(a.RequestPermissions, b.RequestPermissions), MCPElicitations: both(a.MCPElicitations, b.MCPElicitations),
	}
}

func off(name string, on *bool) string {
	if on == nil || *on {
		return ""
	}
	return name
}

func (h *hearing) raise(c concern) { h.concerns = append(h.concerns, c) }

func (h *hearing) refuse(reason string) { h.raise(concern{reason: reason, denied: true}) }

// obey follows a rule about something.
func (h *hearing) obey(rule domain.Ruling, about string) {
	switch rule.Verdict {
	case permission.Deny:
		h.refuse(fmt.Sprintf("%s forbids %s", rule, about))
	case permission.Ask:
		h.raise(concern{reason: fmt.Sprintf("%s asks about %s", rule, about), off: off("rules", h.switches.Rules)})
	default:
		h.decision.Reason = fmt.Sprintf("%s allows %s", rule, about)
	}
}

// change notes that the action may change the workspace.
func (h *hearing) change() {
	h.decision.ReadOnly, h.decision.Reason = false, h.allows()
	if h.mode != protocol.ModeYolo && h.level != protocol.SandboxReadOnly && h.place.Wide() {
		h.raise(concern{reason: "the workspace is all of " + h.place.Workspace + ", not a project's folder", key: "wide " + h.place.Workspace})
	}
}

func (h *hearing) files() {
	writes, beyond := h.action.Writes, h.action.Beyond
	if len(writes) > 0 {
		if h.mode == protocol.ModePlan {
			h.refuse("plan mode changes no files")
			return
		}
		h.change()
		if path := h.place.OwnSettings(writes); path != "" {
			h.raise(concern{reason: path + " is part of Lintel's own settings", alwaysAsk: true})
		}
	}
	sandboxOff := off("sandbox_approval", h.switches.SandboxApproval)
	switch {
	case beyond != "" && h.level != protocol.SandboxFullAccess:
		// A read beyond the sandbox names no path here, so a yes cannot be kept for it.
		leave := concern{reason: beyond, off: sandboxOff}
		if len(writes) > 0 {
			leave.key = fmt.Sprintf("write %q", writes)
		}
		h.raise(leave)
	case len(writes) == 0:
	case h.mode != protocol.ModeYolo && slices.ContainsFunc(writes, h.place.InGitFolder):
		h.raise(concern{reason: "it changes git's own files, which undo cannot bring back", alwaysAsk: true})
	case h.level == protocol.SandboxReadOnly:
		h.raise(concern{reason: "the sandbox is read-only", key: "edit read-only", off: sandboxOff})
	case h.editsAsk:
		h.raise(concern{reason: "build mode asks before any change", key: "edit"})
	}
}

func (h *hearing) host() {
	host, port := h.action.Host, h.action.Port
	address := net.JoinHostPort(domain.HostName(host), strconv.Itoa(port))
	h.decision.ReadOnly, h.decision.Reason = false, h.allows()
	if rule, ok := h.rules.Host(host, port); ok {
		h.obey(rule, address)
	} else if h.level != protocol.SandboxFullAccess {
		h.raise(concern{
			reason: "no rule allows a connection to " + address, key: "host " + address,
			rules: domain.SuggestHost(host, port), off: off("request_permissions", h.switches.RequestPermissions),
		})
	}
}

func (h *hearing) tool() {
	name, harmless := h.action.Tool, h.action.Harmless
	h.decision.ReadOnly = h.decision.ReadOnly && harmless
	switch rule, ok := h.rules.Tool(name); {
	case !harmless && h.mode == protocol.ModePlan:
		h.refuse("plan mode changes nothing, and " + name + " is not known to only read")
	case ok:
		h.obey(rule, name)
	case harmless:
		h.decision.Reason = "the user's settings say that " + name + " only reads"
	case h.mode == protocol.ModeYolo:
		h.decision.Reason = "yolo mode allows it"
	default:
		h.raise(concern{
			reason: "Lintel cannot see what " + name + " does", key: "tool " + name,
			rules: domain.SuggestTool(name), off: off("mcp_elicitations", h.switches.MCPElicitations),
		})
	}
}
