package domain_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/hooks/domain"
)

// Whatever a hook prints, exit code 2 denies, a failure allows nothing, and its texts are bounded.
func FuzzReply(f *testing.F) {
	f.Add(`{"continue":true,"hookSpecificOutput":{"permissionDecision":"allow","updatedInput":{"a":1},"updatedToolOutput":{"stdout":"x"},"decision":{"behavior":"deny"}}}`, uint8(0))
	f.Add(`{"decision":"block","reason":"no"}`, uint8(2))
	f.Fuzz(func(t *testing.T, stdout string, code uint8) {
		for _, event := range []string{domain.SessionStart, domain.PreToolUse, domain.PermissionRequest, domain.PostToolUse, domain.Stop} {
			reply, err := domain.Read(event, domain.Exit{Code: int(code), Stdout: stdout})
			if code == 2 && (reply.Verdict != domain.Deny || err != nil) || err != nil && reply.Verdict != "" || max(len(reply.Reason), len(reply.Context), len(reply.Message)) > 10_003 {
				t.Errorf("%s: %+v, %v", event, reply, err)
			}
			saved, _ := domain.Read(event, domain.Exit{Code: int(code), Stdout: "\ufeff" + stdout + "\r\n"})
			if !strings.HasPrefix(stdout, "\ufeff") && !reflect.DeepEqual(reply, saved) {
				t.Errorf("%s: %+v, but with a BOM %+v", event, reply, saved)
			}
		}
	})
}

// Each hook of a plugin that loads can be matched, and has a time limit.
func FuzzPluginHooks(f *testing.F) {
	f.Add([]byte(`{"PreToolUse":[{"matcher":"Bash|Edit.*","hooks":[{"type":"command","command":"./a\u001b","args":["b"],"if":"Bash(git *)","timeout":5}]}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		all, _ := domain.FromPlugin(text, domain.Origin{Plugin: "p"})
		for _, hook := range all {
			hook.Wants(domain.View{Name: "Bash", Input: domain.Object{"command": "git push", "file_path": "/a/b"}}, "/a", "/h")
			if hook.Limit() <= 0 {
				t.Errorf("%q has the limit %v", hook.Describe(), hook.Limit())
			}
		}
	})
}
