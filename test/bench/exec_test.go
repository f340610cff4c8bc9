//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

var answers = saying(scripted.Reply{Text: "Done."})

func saying(reply scripted.Reply) scripted.Script {
	return scripted.Script{Forget: true, Answer: func(scripted.Request) scripted.Reply { return reply }}
}

func calling(tool, field, value string) scripted.Reply {
	arguments, _ := json.Marshal(map[string]string{field: value})
	return scripted.Reply{Calls: []scripted.Call{{Name: tool, Arguments: arguments}}}
}

// writing is a command that no agent can take for a read-only one.
func writing(n int) scripted.Reply {
	return calling("exec_command", "cmd", fmt.Sprintf("echo step %d | tee notes.txt", n))
}

// steps runs one turn of n calls. It gives the median milliseconds from the model's reply to the next
// request, and the peak resident memory in MB. Each result must hold want.
func (a *agent) steps(n int, call func(int) scripted.Reply, want string, args ...string) (gap, memory float64) {
	var gaps []float64
	var replied time.Time
	cmd, step, pid := a.command(slices.Concat([]string{"exec"}, args, []string{"Work."})...), 0, make(chan int, 1)
	a.serve(scripted.Script{Forget: true, Answer: func(request scripted.Request) scripted.Reply {
		if step > 0 {
			gaps = append(gaps, ms(request.At.Sub(replied)))
			if told := strings.Join(request.New, "\n"); !strings.Contains(told, want) {
				a.b.Errorf("%s, step %d: %s", a.program, step, told)
			}
		}
		reply := call(step)
		if step++; step > n {
			running := <-pid
			reply, memory, a.private = scripted.Reply{Text: "Done."}, peakMemory(a.b, running), memoryOf(a.b, running, "RssAnon:")
		}
		replied = time.Now()
		return reply
	}})
	must(a.b, cmd.Start())
	pid <- cmd.Process.Pid
	must(a.b, cmd.Wait())
	return median(gaps), memory
}

// peakMemory is a running process's greatest resident size so far, in MB.
func peakMemory(b *testing.B, pid int) float64 { return memoryOf(b, pid, "VmHWM:") }

func memoryOf(b *testing.B, pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	var kB float64
	if _, rest, _ := strings.Cut(string(status), field); err == nil {
		_, err = fmt.Sscan(rest, &kB)
	}
	if err != nil {
		b.Error(err)
	}
	return kB / 1024
}

func BenchmarkExec(b *testing.B) {
	each := func(name string, rounds int, prepare func(*agent), measure func(*agent) float64) {
		b.Run(name, func(b *testing.B) {
			lintel, codex := agents(b)
			prepare(lintel)
			prepare(codex)
			unit := map[bool]string{false: "ms", true: "MB"}[strings.HasSuffix(name, "memory")]
			compare(b, unit, rounds, func() float64 { return measure(lintel) }, func() float64 { return measure(codex) })
		})
	}
	nothing := func(*agent) {}

	each("reply", 20, func(a *agent) { a.serve(answers) }, func(a *agent) float64 { return wall(a.b, a.command("exec", "Hello.")) })
	each("command", 3, nothing, func(a *agent) float64 {
		gap, _ := a.steps(20, writing, "step")
		return gap
	})
	each("edit", 3, nothing, func(a *agent) float64 {
		must(a.b, os.WriteFile(filepath.Join(a.work, "orders", "domain", "count.go"), []byte("package domain\n\nconst count = 0\n"), 0o644))
		gap, _ := a.steps(20, func(n int) scripted.Reply {
			return calling("apply_patch", "input", fmt.Sprintf("*** Begin Patch\n*** Update File: orders/domain/count.go\n@@\n-const count = %d\n+const count = %d\n*** End Patch", n, n+1))
		}, "Success")
		return gap
	})
	each("memory", 1, nothing, func(a *agent) float64 {
		_, memory := a.steps(60, writing, "step")
		return memory
	})
	each("private memory", 1, nothing, func(a *agent) float64 {
		a.steps(60, writing, "step")
		return a.private
	})

	threads := map[*agent]string{}
	each("resume", 10, func(a *agent) {
		a.steps(60, writing, "step")
		a.serve(answers)
		out, err := a.command("exec", "--json", "resume", "--last", "Which thread?").Output()
		must(a.b, err)
		var started struct {
			ID string `json:"thread_id"`
		}
		must(a.b, json.NewDecoder(strings.NewReader(string(out))).Decode(&started))
		threads[a] = started.ID
	}, func(a *agent) float64 { return wall(a.b, a.command("exec", "resume", threads[a], "Go on.")) })
}
