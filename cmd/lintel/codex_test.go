//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestGranularPolicyOfACodexClient(t *testing.T) {
	escalates := scripted.Reply{Calls: []scripted.Call{use("exec_command", map[string]any{"cmd": "touch made", "sandbox_permissions": "require_escalated"})}}
	for _, c := range []struct{ client, settings, asked bool }{{true, true, true}, {false, true, false}, {true, false, false}} {
		d := newTestDaemon(t, "unix://", playing(escalates, done))
		d.opts.overrides = append(d.opts.overrides, fmt.Sprint("approval_granular.sandbox_approval=", c.settings))
		ask := d.raw()
		ask(`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"codex"}}}`)
		answer := ask(fmt.Sprintf(`{"id":2,"method":"thread/start","params":{"approvalPolicy":{"granular":{"sandbox_approval":%t,"rules":true,"mcp_elicitations":true}}}}`, c.client))
		if want := fmt.Sprintf(`"approvalPolicy":{"granular":{"mcp_elicitations":true,"request_permissions":false,"rules":true,"sandbox_approval":%t,"skill_approval":false}}`, c.client); !strings.Contains(answer, want) {
			t.Fatalf("%+v: %s", c, answer)
		}
		var started struct {
			Result struct{ Thread struct{ ID string } }
		}
		must(t, json.Unmarshal([]byte(answer), &started))
		s := &session{t: t, dir: d.at.dir, client: d.embedded().client}
		s.thread = call(s, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: started.Result.Thread.ID}).Thread
		if s.say("Go."); c.asked {
			s.answer(protocol.Accept, "")
		} else if judged := next[protocol.Judged](s); !strings.Contains(judged.Reason, "sandbox_approval is off") {
			t.Fatalf("%+v: %+v", c, judged)
		}
		if s.ends(protocol.TurnDone); s.exists("made") != c.asked {
			t.Errorf("%+v: the command's file exists: %t", c, !c.asked)
		}
	}
}
