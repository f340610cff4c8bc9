//go:build integration

package clients

import (
	"encoding/json"
	"io"
	"maps"
	"path"
	"slices"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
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

func dial(t *testing.T, stage puppet.Stage, delivery protocol.Delivery) *wire {
	cmd := stage.Command("lintel", "app-server")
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
