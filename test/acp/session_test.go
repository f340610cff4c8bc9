//go:build linux

package acp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/puppet"
)

func TestModesChangeFromBothSides(t *testing.T) {
	e := newSession(t)
	e.must("session/set_mode", object{"sessionId": e.session, "modeId": "plan"})
	e.prompt(puppet.Call("write_file", `{"path":"made","content":"x"}`), "end_turn")
	if e.shows("current_mode_update plan", "tool_call_update failed"); e.exists("made") {
		t.Error("plan mode wrote a file")
	}
	e.choose("accept")
	e.prompt(puppet.Call("propose_plan", `{"plan":"# Make it"}`), "end_turn")
	e.shows("tool_call switch_mode", "ask ", "# Make it", "current_mode_update auto", "config_option_update auto test/scripted")
}

func TestTheEditorPicksAModel(t *testing.T) {
	e := newSession(t, "--model", "test/other")
	choices := e.must("session/set_config_option", object{"sessionId": e.session, "configId": "mode", "value": "edit"})
	if text := fmt.Sprint(choices); values(choices) != "edit test/other" || !strings.Contains(text, "value:test/scripted") {
		t.Errorf("the choices are %s", text)
	}
	e.must("session/set_config_option", object{"sessionId": e.session, "configId": "model", "value": "test/scripted"})
	if e.prompt("Who?", "end_turn"); e.Model.Requests()[0].Model != "scripted" {
		t.Errorf("the request went to %s", e.Model.Requests()[0].Model)
	}
}

func TestAThreadIsListedLoadedAndPutAway(t *testing.T) {
	first := newSession(t)
	first.prompt(puppet.Call("write_file", `{"path":"made","content":"x\n"}`), "end_turn")
	first.must("session/set_mode", object{"sessionId": first.session, "modeId": "edit"})
	first.hangUp()

	e := startEditor(t, first.Stage, object{})
	e.session = first.session
	listed := func() string { return fmt.Sprint(e.must("session/list", object{"cwd": e.Work})["sessions"]) }
	if !strings.Contains(listed(), e.session) {
		t.Errorf("the list is %s", listed())
	}
	thread := object{"sessionId": e.session, "cwd": e.Work, "mcpServers": []object{}}
	for range 2 { // the second time, it is open already
		if modes := values(e.must("session/load", thread)["modes"]); modes != "edit" {
			t.Errorf("the mode is %s", modes)
		}
		e.shows(`user_message_chunk {"calls"`, `tool_call edit completed Create made $WORK/made x\n`, "agent_message_chunk Heard:")
	}

	e.must("session/close", object{"sessionId": e.session})
	e.must("session/resume", thread)
	e.prompt("More.", "end_turn")
	if screen, body := e.screen(), e.Model.Requests()[2].Body; strings.Contains(screen, "tool_call") || !strings.Contains(string(body), `"role":"tool"`) {
		t.Errorf("a resumed thread showed:\n%s\nand sent:\n%s", screen, body)
	}

	if e.must("session/delete", object{"sessionId": e.session}); listed() != "[]" {
		t.Errorf("the list is still %s", listed())
	}
}

func TestAnEditorThatCrashesEndsItsTurn(t *testing.T) {
	e := newSession(t)
	e.send(object{"id": "last", "method": "session/prompt", "params": e.words(run("echo begun $((1+1)); sleep 300"))})
	for line := ""; !strings.Contains(line, "begun 2"); {
		var err error
		if line, err = e.out.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
	e.pipe.Close()
	e.hangUp()
}
