package dialect

import (
	"cmp"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

type object = map[string]any

// Translator writes what the server says to one client. It is not safe for concurrent use.
type Translator struct {
	version, cwd string
	threads      map[string]*known
	questions    map[string]asked // those that wait
	warned       map[string]bool  // the parameters that the client knows to be ignored
}

// known is what the client was last told of a thread.
type known struct {
	activity, name string
	// review is the item that began a review whose end has not come.
	review string
	// provider is the one that the client named, which gets every model that it names later.
	provider  string
	reviewer  string
	ephemeral bool
}

// byUser is the approvalsReviewer of a client that asks a person.
const byUser = "user"

type asked struct {
	threadID string
	forWords bool
}

// New makes a translator for a server of this version, whose working folder is cwd.
func New(version, cwd string) *Translator {
	return &Translator{version, cwd, map[string]*known{}, map[string]asked{}, map[string]bool{}}
}

// Result translates the result of a request, and gives the notifications that follow it.
func (t *Translator) Result(request Request, params, result any) (_ any, after []any) {
	for _, name := range request.ignored {
		if !t.warned[name] {
			t.warned[name], after = true, append(after, notify("warning", object{"message": "Lintel ignores " + name + "."}))
		}
	}
	switch result := result.(type) {
	case *protocol.ThreadResult:
		thread := result.Thread
		if opens(request.Method) {
			k := t.known(thread.ID)
			k.provider = cmp.Or(request.provider, t.known(cmp.Or(protocol.ThreadOf(params), thread.ID)).provider)
			k.reviewer, k.ephemeral = thread.ApprovalsReviewer, thread.Ephemeral
		}
		if request.Method == protocol.ThreadStart.Method || request.Method == protocol.ThreadFork.Method {
			thread.Turns = nil
			after = append(after, notify("thread/started", object{"thread": t.thread(thread)}))
		}
		sandbox, policy := authority(thread.Setup)
		return present(object{
			"thread": t.thread(result.Thread), "cwd": thread.Cwd, "model": thread.Model, "modelProvider": provider(thread.Model), "reasoningEffort": thread.Effort,
			"sandbox": object{"type": sandboxNames()[sandbox]}, "approvalPolicy": policy, "approvalsReviewer": cmp.Or(thread.ApprovalsReviewer, byUser),
		}, "reasoningEffort"), after
	case *protocol.TurnResult:
		if start, ok := params.(protocol.TurnStartParams); ok && start.ApprovalsReviewer != "" {
			t.known(start.ThreadID).reviewer = start.ApprovalsReviewer
		}
		return object{"turn": turn(result.Turn)}, after
	case *protocol.ReviewStartResult:
		t.known(result.ReviewThreadID).reviewer = t.known(protocol.ThreadOf(params)).reviewer
		return object{"turn": turn(result.Turn), "reviewThreadId": result.ReviewThreadID}, after
	case *protocol.Page[protocol.Thread]:
		return page(*result, t.thread), after
	case *protocol.Page[protocol.Turn]:
		return page(*result, turn), after
	case *protocol.Page[protocol.Model]:
		return page(*result, model), after
	case *protocol.Page[protocol.Skill]:
		place, _ := params.(protocol.Place)
		return object{"data": []any{object{"cwd": cmp.Or(place.Cwd, t.cwd), "errors": []any{}, "skills": each(result.Data, skill)}}}, after
	}
	if request.Method == protocol.ThreadLeave.Method {
		delete(t.threads, protocol.ThreadOf(params))
		return object{"status": "unsubscribed"}, after
	}
	return result, after
}

func opens(method string) bool {
	return method == protocol.ThreadStart.Method || method == protocol.ThreadResume.Method || method == protocol.ThreadFork.Method
}

// authority gives the sandbox and the approval policy that are nearest to a setup's mode.
func authority(setup protocol.Setup) (protocol.SandboxMode, any) {
	sandbox, policy := protocol.SandboxWorkspaceWrite, protocol.AskOnRequest
	switch setup.Mode {
	case protocol.ModePlan:
		setup.Sandbox = protocol.SandboxReadOnly
	case protocol.ModeBuild, protocol.ModeEdit:
		policy = protocol.AskUntrusted
	case protocol.ModeYolo:
		sandbox = protocol.SandboxFullAccess
	case protocol.ModeAuto:
	}
	sandbox, policy = cmp.Or(setup.Sandbox, sandbox), cmp.Or(setup.ApprovalPolicy, policy)
	if g := setup.Granular; policy == protocol.AskOnRequest && g != (protocol.Granular{}) {
		on := func(given *bool) bool { return given == nil || *given }
		return sandbox, object{"granular": object{
			"sandbox_approval": on(g.SandboxApproval), "rules": on(g.Rules), "request_permissions": on(g.RequestPermissions),
			"mcp_elicitations": on(g.MCPElicitations), "skill_approval": on(g.SkillApproval),
		}}
	}
	return sandbox, policy
}

func provider(model string) string {
	name, _, _ := strings.Cut(model, "/")
	return name
}

// present leaves out those of the named members that are empty.
func present(o object, names ...string) object {
	for _, name := range names {
		if o[name] == "" || o[name] == int64(0) {
			delete(o, name)
		}
	}
	return o
}

// each translates a list, without what has no translation.
func each[T any](list []T, translate func(T) object) []object {
	all := make([]object, 0, len(list))
	for _, member := range list {
		if o := translate(member); o != nil {
			all = append(all, o)
		}
	}
	return all
}

func page[T any](p protocol.Page[T], translate func(T) object) object {
	return present(object{"data": each(p.Data, translate), "nextCursor": p.NextCursor}, "nextCursor")
}

func (t *Translator) thread(thread protocol.Thread) object {
	return present(object{
		"id": thread.ID, "sessionId": thread.ID, "projectId": nil, "source": "appServer", "cliVersion": t.version,
		"cwd": thread.Cwd, "model": thread.Model, "modelProvider": provider(thread.Model), "reasoningEffort": thread.Effort,
		"name": thread.Name, "preview": thread.Preview, "path": thread.Path, "ephemeral": thread.Ephemeral,
		"forkedFromId": thread.ForkedFromID, "parentThreadId": thread.ParentThreadID, "createdAt": thread.CreatedAt, "updatedAt": thread.UpdatedAt,
		"status": status(activity(thread.Phase)), "turns": each(thread.Turns, turn),
	}, "model", "reasoningEffort", "name", "path", "forkedFromId", "parentThreadId")
}

func activity(phase protocol.Phase) string {
	switch phase {
	case "":
		return "notLoaded"
	case protocol.PhaseIdle:
		return "idle"
	case protocol.PhaseAwaitingPermission:
		return "waitingOnApproval"
	default:
		return "active"
	}
}

func status(activity string) object {
	switch activity {
	case "active":
		return object{"type": "active", "activeFlags": []string{}}
	case "waitingOnApproval":
		return object{"type": "active", "activeFlags": []string{activity}}
	}
	return object{"type": activity}
}

func turn(turn protocol.Turn) object {
	o := object{"id": turn.ID, "status": turn.Status, "items": each(turn.Items, item), "startedAt": turn.StartedAt, "durationMs": turn.DurationMs}
	if turn.Items == nil {
		o["itemsView"] = "notLoaded"
	}
	if turn.Status != protocol.TurnInProgress && turn.StartedAt != 0 {
		o["completedAt"] = turn.StartedAt + turn.DurationMs/1000
	}
	if turn.Error != nil {
		o["error"] = object{"message": turn.Error.Message}
	}
	return present(o, "startedAt", "durationMs")
}

func model(model protocol.Model) object {
	return object{
		"id": model.Name, "model": model.Name, "displayName": model.Name, "description": "", "hidden": false, "isDefault": false,
		"defaultReasoningEffort": "medium", "supportedReasoningEfforts": []any{},
	}
}

func skill(skill protocol.Skill) object {
	return object{"name": skill.Name, "description": skill.Description, "path": skill.Path, "enabled": true, "scope": "repo"}
}
