//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
)

// hooked moves the session to a new thread that has these hooks.
func (s *session) hooked(hooks string) {
	must(s.t, os.WriteFile(filepath.Join(os.Getenv("LINTEL_HOME"), "config.yaml"), []byte("hooks: "+hooks), 0o600))
	s.thread = call(s, protocol.ThreadStart, protocol.ThreadStartParams{}).Thread
}

func TestAChangedScriptNeedsOneYes(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, runs("echo 'touch ran' > 'my check.sh'", "true", "true", "rm 'my check.sh'", "touch unguarded"), done)
	s.write("my check.sh", "true\n")
	s.hooked(`{PreToolUse: [{hooks: [{command: 'sh "${CLAUDE_PROJECT_DIR}/my check.sh"'}]}]}`)
	s.say("Go.")
	if question := s.answer(protocol.Accept, ""); !strings.Contains(question.Text, "touch ran") {
		t.Errorf("the question does not show the script: %+v", question)
	}
	if question := s.answer(protocol.Decline, ""); !strings.Contains(question.Text, "gone") {
		t.Errorf("the second question is not about the removal: %+v", question)
	}
	s.ends(protocol.TurnDone)
	if !s.exists("ran") || s.exists("unguarded") {
		t.Errorf("ran: %v, unguarded: %v", s.exists("ran"), s.exists("unguarded"))
	}
}

func TestAnAsyncHookHoldsNothingUp(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, done, done)
	s.hooked(`{SessionStart: [{hooks: [{command: mkfifo gate}, {async: true, command: 'cat gate >&2; exit 2'}]}]}`)
	s.say("Go.")
	s.ends(protocol.TurnDone)
	s.write("gate", "late news")
	next[protocol.Notice](s)
	s.say("On.")
	s.ends(protocol.TurnDone)
	if told := strings.Join(s.model.Requests()[1].New, "\n"); !strings.Contains(told, "late news") {
		t.Errorf("the model was told %q", told)
	}
}
