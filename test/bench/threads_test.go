//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/lintel/lintel/contracts/protocol"
	stores "github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// archive writes threads straight to Lintel's state folder, as the engine would have.
type archive struct {
	*agent
	words *rand.Zipf
}

func (a *agent) archive() archive {
	return archive{a, rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 50_000)}
}

func newArchive(b *testing.B) archive {
	lintel, _ := agents(b)
	lintel.serve(answers)
	return lintel.archive()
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
	thread := protocol.Thread{ID: id, Setup: protocol.Setup{Cwd: a.work, Model: "bench/" + benchModel, Mode: protocol.ModeAuto}, Preview: a.prose(10)}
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
		b.ReportMetric(wall(b, a.command(run.args...)), "first-"+run.name+"-ms")
		var times []float64
		for range 15 {
			a.thread(5)
			times = append(times, wall(b, a.command(run.args...)))
		}
		b.ReportMetric(median(times), run.name+"-ms")
		out, err := a.command(run.args...).Output()
		if lines := bytes.Count(out, []byte("\n")); err != nil || lines != 25 {
			b.Fatal("no full page:", lines, err)
		}
	}
}

// BenchmarkLongThread resumes two threads with the same live context and logs of very different length:
// for one reply, and then for 20 steps.
func BenchmarkLongThread(b *testing.B) {
	a := newArchive(b)
	b.ReportMetric(0, "ns/op")
	for _, steps := range []int{100, 10_000} {
		id := a.thread(steps)
		a.serve(answers)
		var times []float64
		for range 15 {
			times = append(times, wall(b, a.command("exec", "resume", id, "Go on.")))
		}
		gap, memory := a.steps(20, writing, "step", "resume", id)
		b.ReportMetric(median(times), fmt.Sprintf("resume-%d-ms", steps))
		b.ReportMetric(gap, fmt.Sprintf("step-%d-ms", steps))
		b.ReportMetric(memory, fmt.Sprintf("memory-%d-MB", steps))
	}
}
