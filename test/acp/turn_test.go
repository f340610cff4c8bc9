//go:build linux

package acp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/puppet"
)

const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="

func run(command string) string { return puppet.Call("exec_command", `{"cmd":"`+command+`"}`) }

func (e *editor) exists(name string) bool {
	_, err := os.Stat(filepath.Join(e.Work, name))
	return err == nil
}

func TestATurnStreams(t *testing.T) {
	e := newSession(t)
	e.prompt(`{"reasoning":"?","text":"First.","calls":[{"name":"update_plan","arguments":{"plan":[{"step":"Look","status":"in_progress"}]}},`+
		`{"name":"exec_command","arguments":{"cmd":"echo out; exit 3"}}]}`, "end_turn")
	e.shows("agent_thought_chunk ?", "agent_message_chunk First.", "plan in_progress Look",
		"tool_call execute in_progress echo out; exit 3", "tool_call_update failed <out> <exit code 3>", "agent_message_chunk Heard:", "usage_update 200000")
	e.prompt(puppet.Call("read_file", `{"path":"absent"}`), "end_turn")
	e.shows("tool_call read in_progress Read absent $WORK/absent", "tool_call_update failed")
	e.prompt(puppet.Call("grep", `{"pattern":"TODO","path":"cmd"}`), "end_turn")
	e.shows("tool_call search in_progress Search TODO in cmd")
}

func TestAnEditIsAskedAndShownAsADiff(t *testing.T) {
	e := newSession(t, "--mode", "build")
	if err := os.WriteFile(filepath.Join(e.Work, "a.txt"), []byte("1\n2\n3\n4\n5\n-- six"), 0o644); err != nil {
		t.Fatal(err)
	}
	e.choose("accept")
	e.prompt(puppet.Call("edit_file", `{"path":"a.txt","old_string":"-- six","new_string":"++ 6"}`), "end_turn")
	diff := `$WORK/a.txt 3\n4\n5\n-- six 3\n4\n5\n++ 6`
	e.shows("tool_call edit in_progress Edit a.txt "+diff+" $WORK/a.txt 3", "ask [{accept}", "{decline}] pending", diff,
		"tool_call_update in_progress", "tool_call_update completed "+diff+"\n")
}

func TestOnlyAnOfferedYesRunsACommand(t *testing.T) {
	e := newSession(t, "--mode", "build")
	for option, reason := range map[string]string{"decline": "You declined", "yes please": "nothing that was offered"} {
		e.choose(option)
		e.prompt(run("touch made"), "end_turn")
		e.shows("ask ", `<in $WORK\ntouch made>`, "tool_call_update failed", reason)
	}
	e.reply = object{"outcome": object{"outcome": "cancelled"}}
	if e.prompt(run("touch made"), "cancelled"); e.exists("made") {
		t.Fatal("the command ran")
	}
	e.choose("acceptForSession")
	e.prompt(run("touch made"), "end_turn")
	e.screen()
	e.prompt(run("touch made"), "end_turn")
	if screen := e.screen(); strings.Contains(screen, "ask ") || !e.exists("made") {
		t.Errorf("made: %v, and then:\n%s", e.exists("made"), screen)
	}
}

func TestASubagentsQuestionIsACallOfItsOwn(t *testing.T) {
	e := newSession(t, "--mode", "build")
	e.choose("accept")
	e.prompt(fmt.Sprintf(`{"calls":[{"name":"spawn_agent","arguments":{"task_name":"scout","message":%q}},{"name":"wait_agent","arguments":{}}]}`, run("touch made")), "end_turn")
	if e.shows("tool_call pending touch made", "ask ", "scout asks: ", "tool_call_update completed"); !e.exists("made") {
		t.Error("the command did not run")
	}
}

func TestCancelEndsATurnWhereverItIs(t *testing.T) {
	e := newSession(t, "--mode", "build")
	for _, c := range []struct {
		prompt, at, end string
		reply           any
	}{
		{`{"text":"Wait","break":"stall"}`, "agent_message_chunk Wait", "", nil},
		{run("touch made"), "ask ", "", nil},
		{run("echo begun; sleep 300"), "tool_call_update <begun>", "<stopped: ", object{"outcome": object{"outcome": "selected", "optionId": "accept"}}},
	} {
		e.reply, e.seen = c.reply, func(line string) {
			if strings.HasPrefix(line, c.at) {
				e.send(object{"method": "session/cancel", "params": object{"sessionId": e.session}})
			}
		}
		e.prompt(c.prompt, "cancelled")
		e.prompt("Go on.", "end_turn")
		e.shows(c.at, c.end, "Heard:", "Go on.")
	}
	if e.exists("made") {
		t.Error("the command ran")
	}
}

func TestAPromptCarriesMentionsAndImages(t *testing.T) {
	e := newSession(t)
	e.must("session/prompt", object{"sessionId": e.session, "prompt": []object{
		{"type": "text", "text": "Compare "},
		{"type": "resource_link", "name": "a b.go", "uri": "file:///src/a%20b.go"},
		{"type": "text", "text": " with "},
		{"type": "resource", "resource": object{"uri": "file:///src/c.md#L2", "text": "```\nunsaved"}},
		{"type": "image", "mimeType": "image/png", "data": pixel},
	}})
	request := e.Model.Requests()[0]
	want := "Compare `/src/a b.go` with `/src/c.md#L2`\n\n`/src/c.md#L2`:\n````\n```\nunsaved\n````"
	if told := strings.Join(request.New, "\n"); !strings.Contains(told, want) || !strings.Contains(string(request.Body), "data:image/png") {
		t.Errorf("the model was told %q", told)
	}
}

func TestTheModelsQuestionNeedsAForm(t *testing.T) {
	ask := puppet.Call("request_user_input", `{"questions":[{"id":"colour","question":"Which colour?","options":[{"label":"red"}]}]}`)
	e := startEditor(t, puppet.Start(t), object{"elicitation": object{"form": object{}}})
	e.open()
	e.reply = object{"action": "accept", "content": object{"colour": "teal"}}
	e.prompt(ask, "end_turn")
	e.shows("form Which colour? red", "Heard: Which colour? teal")

	e = newSession(t)
	e.prompt(ask, "end_turn")
	e.shows("Heard: No answer (this editor shows no forms")
}

func TestBadRequestsNameTheirCauseAndHarmNoOther(t *testing.T) {
	e := newSession(t)
	sse := []object{{"type": "sse", "name": "old", "url": e.Model.URL(), "headers": []object{}}}
	for _, c := range []struct {
		method string
		params object
		want   string
	}{
		{"session/new", object{"cwd": "here", "mcpServers": []object{}}, "absolute"},
		{"session/new", object{"cwd": filepath.Join(e.Work, "absent"), "mcpServers": []object{}}, "absent"},
		{"session/new", object{"cwd": e.Work, "mcpServers": sse}, "streamable HTTP"},
		{"session/load", object{"sessionId": "unknown", "cwd": e.Work, "mcpServers": []object{}}, "unknown"},
		{"session/set_mode", object{"sessionId": e.session, "modeId": "wild"}, "the mode must be one of"},
		{"session/prompt", object{"sessionId": "unknown", "prompt": []object{}}, "no session"},
		{"session/prompt", object{"sessionId": e.session, "prompt": []object{{"type": "audio", "mimeType": "audio/wav", "data": ""}}}, "audio"},
		{"session/prompt", e.words(" "), "empty"},
		{"session/prompt", e.words(strings.Repeat("x", 11<<20)), "10 MiB"},
		{"session/prompt", e.words(`{"status":400,"body":"{\"error\":{\"message\":\"too rude\"}}"}`), "too rude"},
	} {
		if _, refusal := e.request(c.method, c.params); refusal == nil || !strings.Contains(refusal.Message, c.want) {
			t.Errorf("%s gave %v, want %q", c.method, refusal, c.want)
		}
	}
	e.open()
	e.prompt("Still there?", "end_turn")
}
