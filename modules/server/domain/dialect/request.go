// Package dialect translates between Lintel's protocol and that of Codex's app-server. They share their
// names, so it holds only the differences.
package dialect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// Request is one of Codex's in Lintel's form.
type Request struct {
	Method string
	Params json.RawMessage
	// ignored names the parameters that the request can safely do without.
	ignored []string
	// provider is the one that the request names.
	provider string
}

// members are the parameters of a request, without those that are null.
type members = map[string]json.RawMessage

// foreign holds the parameters whose form is Codex's own.
type foreign struct {
	ThreadID          string          `json:"threadId"`
	Ephemeral         bool            `json:"ephemeral"`
	ApprovalPolicy    json.RawMessage `json:"approvalPolicy"`
	ApprovalsReviewer string          `json:"approvalsReviewer"`
	SandboxPolicy     *struct {
		Type          string   `json:"type"`
		WritableRoots []string `json:"writableRoots"`
		NetworkAccess any      `json:"networkAccess"`
	} `json:"sandboxPolicy"`
	Model         string            `json:"model"`
	ModelProvider string            `json:"modelProvider"`
	Cwd           any               `json:"cwd"`
	Cwds          []string          `json:"cwds"`
	Input         []json.RawMessage `json:"input"`
}

// Read translates a request.
func (t *Translator) Read(method string, params json.RawMessage) (Request, error) {
	r := Request{Method: method}
	if method == "thread/unsubscribe" {
		r.Method = protocol.ThreadLeave.Method
	}
	if err := t.read(&r, params); err != nil {
		return r, protocol.Errorf(protocol.CodeInvalid, "%s: %v", method, err)
	}
	return r, nil
}

func (t *Translator) read(r *Request, params json.RawMessage) (err error) {
	given := members{}
	if params != nil && json.Unmarshal(params, &given) != nil {
		return errors.New("params must be an object")
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if err := liftConfig(given); err != nil {
		return err
	}
	if r.ignored, err = unmatched(r.Method, given); err != nil {
		return err
	}
	var f foreign
	if params, err = json.Marshal(given); err == nil {
		err = json.Unmarshal(params, &f)
	}
	if err != nil {
		return err
	}
	out := object{}
	for name, value := range given {
		out[name] = value
	}
	delete(out, "parentTurnId") // in Codex it is only a label

	thread := cmp.Or(t.threads[f.ThreadID], &known{})
	if r.Method == protocol.ThreadFork.Method && f.Ephemeral && !thread.ephemeral {
		return errors.New("only the fork of an ephemeral thread can be ephemeral")
	}
	if r.provider = f.ModelProvider; r.provider != "" && f.Model == "" {
		return errors.New("modelProvider needs a model")
	}
	if provider := cmp.Or(r.provider, thread.provider); provider != "" && f.Model != "" {
		out["model"] = provider + "/" + strings.TrimPrefix(f.Model, provider+"/")
	}
	if err := r.authority(f, out); err != nil {
		return err
	}
	folders, listed := f.Cwd.([]any)
	for _, cwd := range f.Cwds {
		folders, listed = append(folders, cwd), true
	}
	if len(folders) > 1 {
		return errors.New("it takes one folder at a time")
	} else if listed {
		out["cwd"] = append(folders, "")[0]
	}
	if f.Input != nil {
		out["input"] = inputs(f.Input)
	}
	r.Params, err = json.Marshal(out)
	return err
}

// authority translates what the agent may do. Where Lintel has no equal, it allows less.
func (r *Request) authority(f foreign, out object) error {
	if bytes.HasPrefix(f.ApprovalPolicy, []byte("{")) {
		var policy struct{ Granular *protocol.Granular }
		if json.Unmarshal(f.ApprovalPolicy, &policy) != nil || policy.Granular == nil {
			return errors.New("an approvalPolicy that is an object must have granular, with switches that are true or false")
		}
		// In Codex, a switch that is left out is off.
		g := policy.Granular
		for _, on := range []**bool{&g.SandboxApproval, &g.Rules, &g.RequestPermissions, &g.MCPElicitations, &g.SkillApproval} {
			*on = cmp.Or(*on, new(false))
		}
		out["approvalPolicy"], out["granular"] = protocol.AskOnRequest, g
	}
	if !slices.Contains([]string{"", byUser, "auto_review", "guardian_subagent"}, f.ApprovalsReviewer) {
		return errors.New("the approvalsReviewer must be user or auto_review")
	}
	policy := f.SandboxPolicy
	if policy == nil {
		return nil
	}
	for mode, name := range sandboxNames() {
		if name == policy.Type {
			out["sandbox"], out["offline"] = mode, mode != protocol.SandboxFullAccess && policy.NetworkAccess != true
			if len(policy.WritableRoots) > 0 || policy.NetworkAccess == true {
				r.ignored = append(r.ignored, "writableRoots and networkAccess beyond what its settings allow")
			}
			return nil
		}
	}
	return errors.New("the sandboxPolicy must be readOnly, workspaceWrite or dangerFullAccess")
}

func sandboxNames() map[protocol.SandboxMode]string {
	return map[protocol.SandboxMode]string{protocol.SandboxReadOnly: "readOnly", protocol.SandboxWorkspaceWrite: "workspaceWrite", protocol.SandboxFullAccess: "dangerFullAccess"}
}

// inputs writes skills and mentions as the user would type them.
func inputs(given []json.RawMessage) []any {
	all := make([]any, len(given))
	for i, raw := range given {
		var input struct{ Type, Name, Path string }
		_ = json.Unmarshal(raw, &input) // one of a wrong form is refused with the other parameters
		switch all[i] = raw; input.Type {
		case "skill":
			all[i] = protocol.Input{Type: protocol.InputText, Text: "$" + input.Name}
		case "mention":
			all[i] = protocol.Input{Type: protocol.InputText, Text: fmt.Sprintf("[%s](%s)", input.Name, input.Path)}
		}
	}
	return all
}
