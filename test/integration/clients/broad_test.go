//go:build integration

package clients

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/puppet"
)

// TestABroadRun uses the operations and provokes the events that other tests leave out of the trace.
func TestABroadRun(t *testing.T) {
	stage := puppet.Start(t)
	w := dial(t, stage, protocol.DeliveryContinuous)
	w.look()
	w.open("thread/start", object{"ephemeral": true})
	w.look()
	if err := os.CopyFS(stage.Work, os.DirFS(filepath.Join(programs.Root(t), "examples", "shop"))); err != nil {
		t.Fatal(err)
	}
	must(t, stage.Command("sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.test commit -qm Start && mkdir -p .lintel/commands && echo Greet. >.lintel/commands/greet.md"))
	w.must("trust/give", object{"digest": w.must("trust/read", nil)["digest"]})
	w.open("thread/start", object{"mode": "build", "mcpServers": object{
		"good": object{"url": puppet.ServeMCP(t), "headers": object{"Greeting": "ahoy"}}, "bad": object{"command": "./absent"},
	}})
	w.look()

	work(w)
	extend(w)
	other := dial(t, stage, protocol.DeliveryContinuous)
	halt(w, other)
	other.hangUp()
	w.look()
	manage(w)
	w.hangUp()

	w = dial(t, stage, protocol.DeliveryReplayable)
	w.open("thread/start", nil)
	turn := w.begin("turn/start", words(puppet.Call("exec_command", `{"cmd":"echo begun; sleep 300"}`)))
	w.until("item/commandExecution/progress")
	w.must("thread/rejoin", nil)
	w.must("turn/interrupt", object{"turnId": turn})
	w.until("turn/completed")
	w.hangUp()
}

// The stand-in for llama-server serves the state folder's files, on the port that is its last argument.
func TestStartLocalModel(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	stage := puppet.Start(t)
	for path, text := range map[string]string{
		filepath.Join(bin, "llama-server"):  "#!/bin/sh\nfor port; do :; done\nexec python3 -m http.server -b 127.0.0.1 $port\n",
		filepath.Join(stage.Home, "health"): "{}",
		filepath.Join(stage.Work, "m.gguf"): "GGUF",
	} {
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	w := dial(t, stage, protocol.DeliveryContinuous)
	defer w.hangUp()
	started := w.must("model/local/start", object{"source": "m.gguf"})
	server, err := os.FindProcess(int(started["pid"].(float64)))
	if err != nil || server.Kill() != nil || started["model"].(object)["id"] != "llamacpp/m" {
		t.Errorf("%v: %v", started, err)
	}
}

// work takes turns that provoke each kind of event and item.
func work(w *wire) {
	w.turn(`{"reasoning":"Hm.","text":"First.","calls":[{"name":"unknown","arguments":{}}]}`)
	for _, call := range [][2]string{
		{"update_plan", `{"plan":[]}`},
		{"update_plan", `{"plan":[{"step":"Make it","status":"in_progress"}]}`},
		{"write_file", `{"path":"made","content":"yes\n"}`},
		{"write_file", `{"path":"stray/stray.go","content":"package stray\n"}`},
		{"apply_patch", `{"input":"nonsense"}`},
		{"exec_command", `{"cmd":"cat made; mkdir other; echo package other >other/other.go"}`},
		{"request_user_input", `{"questions":[{"question":"Which?"}]}`},
		{"spawn_agent", `{"task_name":"scout","message":"Look."}`},
		{"wait_agent", `{"timeout_ms":5000}`},
		{"exec_command", `{"cmd":"sleep 300","yield_time_ms":1}`},
	} {
		w.turn(puppet.Call(call[0], call[1]))
	}
	w.must("agent/interrupt", object{"agent": "scout"})
	w.must("agent/close", object{"agent": "scout"})
	w.must("job/forward", object{"port": 8000})
	w.must("job/stop", object{"jobId": w.must("job/list", nil)["data"].([]any)[0].(object)["id"]})
	w.turn(`{"status":400,"body":"{\"error\":{\"message\":\"too rude\"}}"}`)

	turn := w.begin("turn/start", words(`{"text":"Wait","break":"drop"}`))
	w.until("error")
	w.must("thread/lease/take", nil)
	w.must("turn/steer", words("And more."))
	w.try("turn/interrupt", object{"turnId": turn})
	w.until("turn/completed")

	w.perform("thread/shell", object{"command": "echo mine"})
	w.begin("review/start", object{"target": object{"type": "custom", "instructions": puppet.Review}})
	w.until("turn/completed")
	if log := fmt.Sprint(w.must("thread/turns/list", object{"limit": 1})); !strings.Contains(log, "title:Odd") {
		w.t.Errorf("the review has no finding: %s", log)
	}
	w.must("thread/goal/set", object{"objective": "Finish.", "status": "paused"})
	w.must("thread/goal/get", nil)
	w.must("thread/goal/clear", nil)
	w.perform("thread/compact/start", nil)
}

// extend uses MCP, workflows, schedules and saved prompts.
func extend(w *wire) {
	w.turn(puppet.Call("mcp__good__greet", "{}"))
	w.turn(puppet.Call("mcp__bad__greet", "{}"))
	w.must("mcp/server/restart", object{"server": "good"})
	w.must("mcp/prompt/get", object{"server": "good", "name": "hello"})
	w.perform("thread/tool/start", object{"tool": "glob", "arguments": object{"pattern": "*.md"}})
	w.must("slashCommand/expand", object{"name": "greet", "arguments": "you"})
	w.begin("workflow/run/start", object{"script": "phase('One'); console.log('printed'); return {n: args.n}", "args": object{"n": 1}})
	w.until("turn/completed")
	added, _ := w.try("schedule/add", object{"prompt": "Look.", "cron": "0 3 1 1 *"}).Result.(object)
	w.look()
	w.must("schedule/pause", object{"scheduleId": added["id"], "paused": true})
	w.must("schedule/remove", object{"scheduleId": added["id"]})
}

// halt stops a workflow, its resumed run from a thread of another server, and a schedule's run.
func halt(w, other *wire) {
	run := func() object {
		for _, run := range w.must("workflow/run/list", nil)["data"].([]any) {
			if run.(object)["phase"] == "Long" {
				return run.(object)
			}
		}
		return nil
	}
	expect := func(run object, status string) {
		if run["status"] != status {
			w.t.Errorf("want %s: %v", status, run)
		}
	}
	w.begin("workflow/run/start", object{"script": "phase('Long'); await run('echo begun; sleep 300')"})
	w.until("item/commandExecution/outputDelta")
	id := run()["id"]
	expect(w.must("workflow/run/stop", object{"runId": id}), "stopped")
	w.until("turn/completed")

	w.begin("workflow/run/start", object{"runId": id})
	w.until("item/commandExecution/outputDelta")
	expect(run(), "running")
	other.open("thread/start", nil)
	other.turn(puppet.Call("stop_workflow", fmt.Sprintf(`{"run_id":%q}`, id)))
	expect(run(), "stopped")
	w.until("turn/completed")

	due := w.must("schedule/add", object{"prompt": puppet.Call("exec_command", `{"cmd":"sleep 300"}`), "at": "now", "mode": "auto"})
	last := func() object {
		run, _ := w.must("schedule/list", nil)["data"].([]any)[0].(object)["lastRun"].(object)
		return run
	}
	asked := other.send("schedule/runDue", nil)
	for last()["threadId"] == nil {
		runtime.Gosched()
	}
	w.must("schedule/stop", object{"scheduleId": due["id"]})
	for other.next().ID != asked {
		continue
	}
	expect(last(), "interrupted")
}

// manage performs the operations on whole threads, files and settings.
func manage(w *wire) {
	w.must("file/create", object{"files": []object{{"path": "note", "text": "x"}}})
	w.must("file/search", object{"query": "note"})
	w.must("file/search", object{"query": "no such file anywhere"})
	w.must("model/provider/set", object{"provider": "test", "model": "scripted"})
	w.must("thread/name/set", object{"name": "Broad"})
	w.must("thread/setup/set", object{"mode": "auto"})
	w.must("thread/undo", object{"files": true})
	w.must("thread/revert", object{"beforeTurnId": w.turn("One more.")})
	w.must("thread/read", object{"includeTurns": true})
	w.must("thread/leave", nil)
	w.open("thread/resume", nil)
	w.open("thread/fork", nil)
	for _, method := range []string{"thread/leave", "thread/archive", "thread/unarchive", "thread/delete"} {
		w.must(method, nil)
	}
	w.open("thread/start", object{"worktree": true})
	w.turn(puppet.Call("write_file", `{"path":"apart","content":"x"}`))
	w.look()
	w.must("thread/leave", nil)
	w.must("worktree/remove", object{"id": w.thread, "force": true})
}
