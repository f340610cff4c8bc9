// Package dialect translates between Lintel's protocol and that of Codex's app-server. They share their
// names, so it holds only the differences.
package dialect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// Request is one of Codex's in Lintel's form.
type Request struct {
	Method string
	Params json.RawMessage
	// ignored names the parameters that would have changed what the model does.
	ignored []string
}

// foreign holds the parameters whose form is Codex's own.
type foreign struct {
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
func Read(method string, params json.RawMessage) (Request, error) {
	r := Request{Method: method}
	if method == "thread/unsubscribe" {
		r.Method = protocol.ThreadLeave.Method
	}
	var given map[string]json.RawMessage
	var f foreign
	if params != nil {
		if json.Unmarshal(params, &given) != nil {
			return r, protocol.Errorf(protocol.CodeInvalid, "%s: params must be an object", method)
		}
		if err := json.Unmarshal(params, &f); err != nil {
			return r, protocol.Errorf(protocol.CodeInvalid, "%s: %v", method, err)
		}
	}
	out := object{}
	for name, value := range given {
		if string(value) != "null" {
			out[name] = value
		}
	}
	for _, name := range []string{"baseInstructions", "developerInstructions", "config"} {
		if out[name] != nil && len(given[name]) > len("{}") {
			r.ignored = append(r.ignored, name)
		}
	}

	if err := r.authority(f, out); err != nil {
		return r, err
	}
	if f.ModelProvider != "" && f.Model != "" && !strings.HasPrefix(f.Model, f.ModelProvider+"/") {
		out["model"] = f.ModelProvider + "/" + f.Model
	}
	folders, listed := f.Cwd.([]any)
	for _, cwd := range f.Cwds {
		folders, listed = append(folders, cwd), true
	}
	if len(folders) > 1 {
		return r, protocol.Errorf(protocol.CodeInvalid, "%s takes one folder at a time", method)
	} else if listed {
		out["cwd"] = append(folders, "")[0]
	}
	if f.Input != nil {
		out["input"] = inputs(f.Input)
	}
	var err error
	r.Params, err = json.Marshal(out)
	return r, err
}

// authority translates what the agent may do. Where Lintel has no equal, it allows less.
func (r *Request) authority(f foreign, out object) error {
	if bytes.HasPrefix(f.ApprovalPolicy, []byte("{")) {
		var policy struct{ Granular *protocol.Granular }
		if json.Unmarshal(f.ApprovalPolicy, &policy) != nil || policy.Granular == nil {
			return protocol.Errorf(protocol.CodeInvalid, "an approvalPolicy that is an object must have granular, with switches that are true or false")
		}
		// In Codex, a switch that is left out is off.
		g := policy.Granular
		for _, on := range []**bool{&g.SandboxApproval, &g.Rules, &g.RequestPermissions, &g.MCPElicitations, &g.SkillApproval} {
			*on = cmp.Or(*on, new(false))
		}
		out["approvalPolicy"], out["granular"] = protocol.AskOnRequest, g
	}
	// A client that expects a model to review requests may say yes to all that reach it.
	if f.ApprovalsReviewer != "" && f.ApprovalsReviewer != "user" {
		if out["unattended"] = true; r.Method == protocol.TurnStart.Method {
			out["approvalPolicy"] = protocol.AskNever
		}
	}
	policy := f.SandboxPolicy
	if policy == nil {
		return nil
	}
	for mode, name := range sandboxNames() {
		if name == policy.Type {
			if out["sandbox"] = mode; len(policy.WritableRoots) > 0 || policy.NetworkAccess == true {
				r.ignored = append(r.ignored, "writableRoots and networkAccess")
			}
			return nil
		}
	}
	return protocol.Errorf(protocol.CodeInvalid, "the sandboxPolicy must be readOnly, workspaceWrite or dangerFullAccess")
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
