//go:build linux

package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
	rpc "github.com/lintel/lintel/modules/server/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

var soakSteps = flag.Int("steps", 400, "the length of TestSoak; `just soak` takes 10,000")

const stepsATurn = 20

// soaker is a model that repeats one turn of work in the sample project.
type soaker struct {
	t             *testing.T
	step, session int
}

func (s *soaker) answer(request scripted.Request) scripted.Reply {
	told := strings.Join(request.New, "\n")
	if request.NoCalls {
		return scripted.Reply{Text: "Work goes on.", Rewrite: true}
	}
	if all := "\n" + told; strings.Contains(all, "\nError:") || strings.Contains(all, "\nRefused") {
		s.t.Errorf("after step %d: %s", s.step, told)
	}
	if _, id, found := strings.Cut(told, "Still running with session ID "); found {
		_, _ = fmt.Sscan(strings.Replace(id, ";", " ", 1), &s.session) // a wrong one gives an error two steps on
	}
	s.step++
	reply := scripted.Reply{Reasoning: "Next.", Text: strings.Repeat("So far, so good. ", 40), Deltas: 5, Rewrite: true}
	call := func(tool string, arguments map[string]any) { reply.Calls = append(reply.Calls, use(tool, arguments)) }
	scratch := fmt.Sprintf("orders/domain/step%d.go", s.step/10)
	switch s.step % 10 {
	case 1:
		call("exec_command", map[string]any{"cmd": fmt.Sprintf("echo %d >> tally; seq 1500", s.step)})
	case 2:
		call("apply_patch", map[string]any{"input": "*** Begin Patch\n*** Add File: " + scratch + "\n+package domain\n+// new\n*** End Patch"})
	case 3:
		call("read_file", map[string]any{"path": scratch})
		call("read_file", map[string]any{"path": "orders/app/checkout.go"})
	case 4:
		call("edit_file", map[string]any{"path": scratch, "old_string": "new", "new_string": "old"})
	case 5:
		call("exec_command", map[string]any{"cmd": "echo begun; sleep 600", "tty": s.step%20 == 5, "yield_time_ms": 1})
	case 6:
		call("grep", map[string]any{"pattern": "func "})
		call("glob", map[string]any{"pattern": "**/*.go"})
	case 7:
		call("write_stdin", map[string]any{"session_id": s.session, "stop": true})
	case 8:
		call("update_plan", map[string]any{"plan": []map[string]string{{"step": scratch, "status": "in_progress"}}})
	case 9:
		call("apply_patch", map[string]any{"input": "*** Begin Patch\n*** Delete File: " + scratch + "\n*** End Patch"})
	case 0:
		if s.step%stepsATurn != 0 {
			call("exec_command", map[string]any{"cmd": "seq 9000"}) // too long for a result
		}
	}
	return reply
}

// footprint is what the process holds between turns.
type footprint struct{ heap, goroutines, descriptors int }

func measure(t *testing.T) footprint {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&memory)
	open, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	return footprint{int(memory.HeapAlloc), runtime.NumGoroutine(), len(open)}
}

// least leaves out what was still ending, and the history that a compaction would have freed.
func least(samples []footprint) footprint {
	low := samples[0]
	for _, s := range samples {
		low = footprint{min(low.heap, s.heap), min(low.goroutines, s.goroutines), min(low.descriptors, s.descriptors)}
	}
	return low
}

func TestSoak(t *testing.T) {
	model := &soaker{t: t}
	d := newTestDaemon(t, "unix://", scripted.Script{Forget: true, Answer: model.answer})
	d.stop() // for one without a deadline
	d.ctx = t.Context()
	d.listen("unix://")
	d.opts.overrides = append(d.opts.overrides, "mode=auto", "model_context_window=32000")
	must(t, os.CopyFS(d.at.dir, os.DirFS(filepath.Join("..", "..", "examples", "shop"))))
	must(t, exec.Command("git", "init", "-q", d.at.dir).Run())
	s := &session{t: t, client: rpc.Traced(d.dial(d.address, client.Options{}))}
	s.thread = call(s, protocol.ThreadStart, protocol.ThreadStartParams{}).Thread

	var samples []footprint
	compactions := map[string]int{}
	for range *soakSteps / stepsATurn {
		s.say("Go on.")
		s.ends(protocol.TurnDone)
		for _, event := range s.seen {
			if ended, ok := event.(protocol.ItemCompleted); ok {
				if compaction, ok := ended.Item.Body.(protocol.ContextCompaction); ok {
					compactions[compaction.Kind]++
				}
			}
		}
		if s.seen = nil; t.Failed() {
			return
		}
		if samples = append(samples, measure(t)); model.step%1000 == 0 {
			t.Logf("after %d steps: %+v", model.step, least(samples[len(samples)-10:]))
		}
	}

	quarter := len(samples) / 4
	early, late := least(samples[quarter:2*quarter]), least(samples[3*quarter:])
	t.Logf("%d steps, compactions %v; in the second quarter %+v, in the third %+v, in the last %+v", model.step, compactions, early, least(samples[2*quarter:3*quarter]), late)
	if late.heap > early.heap+512<<10 || late.goroutines > early.goroutines+4 || late.descriptors > early.descriptors+4 {
		t.Errorf("the process grew from %+v to %+v", early, late)
	}
	if compactions["micro"] == 0 || compactions["summary"] == 0 {
		t.Errorf("compactions: %v", compactions)
	}
	var want strings.Builder
	for step := 1; step < model.step; step += 10 {
		fmt.Fprintln(&want, step)
	}
	if tally, err := os.ReadFile(filepath.Join(d.at.dir, "tally")); string(tally) != want.String() {
		t.Errorf("not every command ran once: %v\n%s", err, tally)
	}
}
