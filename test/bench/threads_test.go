//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/lintel/lintel/contracts/protocol"
	stores "github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// archive writes threads straight to a state folder, as the engine would have.
type archive struct {
	b         *testing.B
	home, dir string
	words     *rand.Zipf
}

func newArchive(b *testing.B) archive {
	dir, err := filepath.EvalSymlinks(b.TempDir())
	must(b, err)
	return archive{b, b.TempDir(), dir, rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 50_000)}
}

func (a archive) prose(words int) string {
	var text strings.Builder
	for range words {
		fmt.Fprintf(&text, "w%dx ", a.words.Uint64())
	}
	return text.String()
}

// thread writes commands in turns of 20, and compacts the history after every 100.
func (a archive) thread(steps int) string {
	id := uuid.Must(uuid.NewV7()).String()
	thread := protocol.Thread{ID: id, Setup: protocol.Setup{Cwd: a.dir, Model: "test/scripted", Mode: protocol.ModeAuto}, Preview: a.prose(10)}
	log, _, err := stores.New(a.home).Create(storage.Header{Thread: thread, System: "Help."})
	must(a.b, err)
	var history []*protocol.Message
	for done := 0; done < steps; {
		turn := protocol.Turn{ID: uuid.NewString(), Status: protocol.TurnInProgress}
		add := func(record storage.Record) {
			record.TurnID = turn.ID
			must(a.b, log.Append(record))
			if record.Message != nil {
				history = append(history, record.Message)
			}
		}
		add(storage.Record{Turn: &turn})
		if done > 0 && done%100 == 0 {
			history = []*protocol.Message{history[0], {Role: protocol.RoleNotice, Text: a.prose(300)}}
			add(storage.Record{Rewrite: &storage.Rewrite{Reason: "compaction", History: history}})
		}
		add(storage.Record{Message: &protocol.Message{Role: protocol.RoleUser, Text: a.prose(20)}})
		for end := min(done+20, steps); done < end; done++ {
			call, output := protocol.ToolCall{ID: fmt.Sprint("call", done), Name: "exec_command", Arguments: `{"cmd":"make"}`}, a.prose(60)
			add(storage.Record{Message: &protocol.Message{Role: protocol.RoleAssistant, Calls: []protocol.ToolCall{call}}})
			add(storage.Record{Step: &storage.Step{Sent: len(history) - 1, Model: thread.Model}})
			add(storage.Record{Item: &protocol.Item{ID: call.ID, Body: protocol.CommandExecution{Command: "make", AggregatedOutput: output}}})
			add(storage.Record{Message: &protocol.Message{Role: protocol.RoleTool, CallID: call.ID, Text: output}})
		}
		add(storage.Record{Message: &protocol.Message{Role: protocol.RoleAssistant, Text: a.prose(20)}})
		turn.Status = protocol.TurnDone
		add(storage.Record{Turn: &turn})
	}
	must(a.b, log.Close())
	return id
}

func (a archive) lintel(args ...string) *exec.Cmd {
	cmd := exec.Command(ours(a.b, "lintel"), args...)
	cmd.Dir, cmd.Env = a.dir, append(os.Environ(), "LINTEL_HOME="+a.home)
	return cmd
}

// BenchmarkThreads times whole runs of the program over 10,000 threads. Each repeated run follows a new thread.
func BenchmarkThreads(b *testing.B) {
	a := newArchive(b)
	for range 10_000 {
		a.thread(5)
	}
	b.ReportMetric(0, "ns/op")
	for _, run := range []struct {
		name string
		args []string
	}{{"list", []string{"threads"}}, {"search", []string{"threads", "--search", "w3x w700x"}}} {
		b.ReportMetric(wall(b, a.lintel(run.args...)), "first-"+run.name+"-ms")
		var times []float64
		for range 15 {
			a.thread(5)
			times = append(times, wall(b, a.lintel(run.args...)))
		}
		b.ReportMetric(median(times), run.name+"-ms")
		out, err := a.lintel(run.args...).Output()
		if lines := bytes.Count(out, []byte("\n")); err != nil || lines != 25 {
			b.Fatal("no full page:", lines, err)
		}
	}
}

// BenchmarkLongThread resumes, for one reply, two threads with the same live context and logs of very different length.
func BenchmarkLongThread(b *testing.B) {
	a := newArchive(b)
	model, err := server.Serve(scripted.Script{Forget: true, Answer: func(scripted.Request) scripted.Reply { return scripted.Reply{Text: "Done."} }})
	must(b, err)
	settings := fmt.Sprintf("model: test/scripted\nmodel_context_window: 200000\nproviders:\n  test: {wire: chat, base_url: %q}\n", model.URL())
	must(b, os.WriteFile(filepath.Join(a.home, "config.yaml"), []byte(settings), 0o600))
	b.ReportMetric(0, "ns/op")
	for _, steps := range []int{100, 10_000} {
		id := a.thread(steps)
		var times []float64
		for range 15 {
			times = append(times, wall(b, a.lintel("exec", "resume", id, "Go on.")))
		}
		b.ReportMetric(median(times), fmt.Sprintf("resume-%d-ms", steps))
	}
	must(b, model.Close())
}
