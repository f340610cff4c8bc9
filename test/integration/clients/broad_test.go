//go:build integration

package clients

import (
	"encoding/json"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/puppet"
)

// wire is a client with no types between it and the server. It says yes to every question.
type wire struct {
	t      *testing.T
	in     *json.Encoder
	out    *json.Decoder
	hangUp func()
	lastID int
	thread string
	// heard holds the events since the last turn began.
	heard []string
}

func dial(t *testing.T, stage puppet.Stage, record string, delivery protocol.Delivery) *wire {
	cmd := stage.Command("lintel", "app-server", "--record", record)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	w := &wire{t: t, in: json.NewEncoder(in), out: json.NewDecoder(out), hangUp: func() {
		in.Close()
		_, _ = io.Copy(io.Discard, out)
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}}
	w.must("initialize", object{"clientInfo": object{"name": "test"}, "lintel": object{"protocol": protocol.Version, "delivery": delivery}})
	return w
}

// send adds the current thread to the parameters of an operation that takes one.
func (w *wire) send(method string, params object) float64 {
	all := object{}
	if _, takes := protocol.Operations[method].Params.FieldByName("ThreadID"); takes {
		all["threadId"] = w.thread
	}
	maps.Copy(all, params)
	w.lastID++
	if err := w.in.Encode(object{"id": w.lastID, "method": method, "params": all}); err != nil {
		w.t.Fatal(err)
	}
	return float64(w.lastID)
}

func (w *wire) next() (m message) {
	if err := w.out.Decode(&m); err != nil {
		w.t.Fatalf("%v, after %v", err, w.heard)
	}
	if w.heard = append(w.heard, m.Method); m.Method == "approval/requested" {
		w.send("approval/answer", object{"approvalId": m.Params.(object)["approvalId"], "decision": "accept"})
	}
	return m
}

func (w *wire) try(method string, params object) message {
	for id := w.send(method, params); ; {
		if m := w.next(); m.ID == id {
			return m
		}
	}
}

func (w *wire) must(method string, params object) object {
	w.t.Helper()
	m := w.try(method, params)
	if m.Error != nil {
		w.t.Fatalf("%s: %s", method, m.Error.Message)
	}
	return m.Result.(object)
}

func (w *wire) until(event string) {
	for !slices.Contains(w.heard, event) {
		w.next()
	}
}

func (w *wire) open(method string, params object) {
	w.thread = w.must(method, params)["thread"].(object)["id"].(string)
}

func (w *wire) begin(method string, params object) (turn any) {
	w.heard = nil
	return w.must(method, params)["turn"].(object)["id"]
}

func (w *wire) turn(prompt string) (turn any) {
	defer w.until("turn/completed")
	return w.begin("turn/start", words(prompt))
}

// perform calls an operation that may be refused, and follows the turn that it starts.
func (w *wire) perform(method string, params object) {
	w.heard = nil
	if m := w.try(method, params); m.Error != nil {
		w.t.Logf("%s: %s", method, m.Error.Message)
	} else if m.Result.(object)["turn"] != nil {
		w.until("turn/completed")
	}
}

func words(text string) object { return object{"input": []object{{"type": "text", "text": text}}} }

// look calls every operation that only reads, new ones too. An empty list is where a null would be.
func (w *wire) look() {
	for _, method := range slices.Sorted(maps.Keys(protocol.Operations)) {
		if slices.Contains([]string{"list", "read", "get", "diff", "context", "infer"}, path.Base(method)) {
			w.try(method, nil)
		}
	}
}

func TestEveryMessageOfABroadRunFitsTheSchema(t *testing.T) {
	stage, record := puppet.Start(t), filepath.Join(t.TempDir(), "record")
	w := dial(t, stage, record, protocol.DeliveryContinuous)
	w.look()
	w.open("thread/start", object{"ephemeral": true})
	w.look()
	if err := os.CopyFS(stage.Work, os.DirFS(filepath.Join(programs.Root(t), "examples", "shop"))); err != nil {
		t.Fatal(err)
	}
	must(t, stage.Command("sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.test commit -qm Start && mkdir -p .lintel && echo 'max_cost: 9' >.lintel/config.yaml"))
	trust, _ := w.try("trust/read", nil).Result.(object)
	w.perform("trust/give", object{"digest": trust["digest"]})
	w.open("thread/start", object{"mode": "build"})
	w.look()

	work(w)
	w.look()
	manage(w)
	w.hangUp()
	seen := validateRecord(t, record)

	record += "2"
	w = dial(t, stage, record, protocol.DeliveryReplayable)
	w.open("thread/start", nil)
	turn := w.begin("turn/start", words(puppet.Call("exec_command", `{"cmd":"echo begun; sleep 300"}`)))
	w.until("item/commandExecution/progress")
	w.must("thread/rejoin", nil)
	w.must("turn/interrupt", object{"turnId": turn})
	w.until("turn/completed")
	w.hangUp()
	maps.Copy(seen, validateRecord(t, record))

	all := slices.Concat(slices.Sorted(maps.Keys(protocol.Operations)), slices.Sorted(maps.Keys(protocol.EventTypes)))
	t.Logf("%d of %d operations and events were validated; not %v", len(seen), len(all), slices.DeleteFunc(slices.Clone(all), func(name string) bool { return seen[name] }))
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
	w.perform("agent/interrupt", object{"agent": "scout"})
	w.perform("agent/close", object{"agent": "scout"})
	w.must("job/stop", object{"jobId": w.must("job/list", nil)["data"].([]any)[0].(object)["id"]})
	w.turn(`{"status":400,"body":"{\"error\":{\"message\":\"too rude\"}}"}`)

	turn := w.begin("turn/start", words(`{"text":"Wait","break":"drop"}`))
	w.until("error")
	w.must("thread/lease/take", nil)
	w.must("turn/steer", words("And more."))
	w.try("turn/interrupt", object{"turnId": turn})
	w.until("turn/completed")

	w.perform("thread/shell", object{"command": "echo mine"})
	w.perform("review/start", object{"target": object{"type": "uncommittedChanges"}})
	w.perform("thread/goal/set", object{"objective": "Finish.", "status": "paused"})
	w.perform("thread/goal/get", nil)
	w.perform("thread/goal/clear", nil)
	w.perform("thread/compact/start", nil)
}

// manage performs the operations on whole threads, files and settings.
func manage(w *wire) {
	w.perform("file/create", object{"files": []object{{"path": "note", "text": "x"}}})
	w.perform("file/search", object{"query": "note"})
	w.perform("file/search", object{"query": "no such file anywhere"})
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
}
