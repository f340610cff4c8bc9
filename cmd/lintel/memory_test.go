//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestAGlobalNoteNeedsTheUserAndReachesOtherProjects(t *testing.T) {
	save := deferredCall("memory_save", `{"name":"tone","type":"feedback","description":"Be brief","body":"No summaries.","global":true}`)
	s := newSession(t, protocol.ModeYolo, save, scripted.Reply{Text: "saved"}, scripted.Reply{Text: "hi"})
	s.say("always be brief")
	if question := s.answer(protocol.Accept, ""); !strings.Contains(question.Text, "No summaries.") {
		t.Errorf("the question is %+v", question)
	}
	s.ends(protocol.TurnDone)
	s.thread = call(s, protocol.ThreadStart, protocol.ThreadStartParams{Opening: protocol.Opening{Setup: protocol.Setup{Cwd: t.TempDir()}}}).Thread
	s.say("hello")
	s.ends(protocol.TurnDone)
	if told := strings.Join(s.model.Requests()[2].New, "\n"); !strings.Contains(told, "[[tone]] (feedback, global) Be brief") {
		t.Errorf("another project was told %q", told)
	}
}

func TestLearningThatIsSwitchedOnTellsTheUser(t *testing.T) {
	const note = `"name":"deploys","type":"project","description":"No deploys on Fridays","body":"The team is away."`
	// The second thread's own request and the extraction come in either order, so they get the same reply.
	both := make(chan struct{})
	extracted := `{"notes":[{` + note + `}]}`
	s := newSession(t, protocol.ModeAuto, scripted.Reply{Text: "noted"}, scripted.Reply{Text: extracted, Gate: both}, scripted.Reply{Text: extracted, Arrived: both},
		scripted.Reply{Text: `{"save":[{` + note + `,"sources":["deploys"]}],"forget":[]}`})
	s.say("we never deploy on Fridays")
	s.ends(protocol.TurnDone)

	must(t, os.WriteFile(filepath.Join(os.Getenv("LINTEL_HOME"), "config.yaml"), []byte("memory_learning: true\n"), 0o600))
	s.thread = call(s, protocol.ThreadStart, protocol.ThreadStartParams{}).Thread
	s.say("hello")
	for {
		event, err := s.client.Next(t.Context())
		must(t, err)
		if warning, ok := event.Body.(protocol.Warning); ok {
			if !strings.Contains(warning.Message, "saved deploys: No deploys on Fridays") {
				t.Error(warning.Message)
			}
			return
		}
	}
}
