//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// BenchmarkSubagents has 50 subagents each take one step in the sample project, and holds their answers until
// all are at work together. It reports the peak memory of the lintel process, what it and its sandboxes'
// processes hold between them at that moment, and the time of the run.
func BenchmarkSubagents(b *testing.B) {
	const crowd, limitMB = 50, 100
	modules := []string{"orders/app", "billing/adapters", "inventory/app"}
	for _, work := range []struct {
		name, want string
		step       func(n int) scripted.Reply
	}{
		{"edit", "Success", func(n int) scripted.Reply {
			dir := modules[n%len(modules)]
			_, name, _ := strings.Cut(dir, "/")
			return calling("apply_patch", "input", fmt.Sprintf("*** Begin Patch\n*** Add File: %s/n%d.go\n+package %s\n*** End Patch", dir, n, name))
		}},
		{"command", "step", writing},
	} {
		b.Run(work.name, func(b *testing.B) {
			lintel, _ := agents(b)
			var mu sync.Mutex
			var parent string
			var memory, whole float64
			steps, waiting, together, pid := map[string]bool{}, 0, make(chan struct{}), make(chan int, 1)
			process := sync.OnceValue(func() int { return <-pid })
			lintel.serve(scripted.Script{Forget: true, Answer: func(request scripted.Request) (reply scripted.Reply) {
				mu.Lock()
				defer mu.Unlock()
				told := strings.Join(request.New, "\n")
				switch {
				case parent == "":
					parent = request.Thread
					for n := range crowd {
						arguments, _ := json.Marshal(map[string]string{"task_name": fmt.Sprint("a", n), "message": "Work."})
						reply.Calls = append(reply.Calls, scripted.Call{Name: "spawn_agent", Arguments: arguments})
					}
					reply.Calls = append(reply.Calls, scripted.Call{Name: "wait_agent", Arguments: []byte(`{"all":true}`)})
					return reply
				case request.Thread == parent:
					if memory = peakMemory(b, process()); strings.Count(told, "(completed)") != crowd {
						b.Errorf("not all subagents completed: %s", told)
					}
					return scripted.Reply{Text: "Done."}
				case !steps[request.Thread]:
					steps[request.Thread] = true
					return work.step(len(steps))
				case !strings.Contains(told, work.want):
					b.Errorf("a step gave: %s", told)
				}
				if waiting++; waiting == crowd {
					whole = treeMemory(fmt.Sprint(process()))
					close(together)
				}
				return scripted.Reply{Text: "Done.", Gate: together}
			}})
			cmd, began := lintel.command("exec", "-c", fmt.Sprint("max_subagents=", crowd), "Delegate."), time.Now()
			must(b, cmd.Start())
			pid <- cmd.Process.Pid
			must(b, cmd.Wait())
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms(time.Since(began)), "lintel-ms")
			b.ReportMetric(whole, "all-processes-MB")
			if b.ReportMetric(memory, "lintel-MB"); max(memory, whole) >= limitMB {
				b.Errorf("%d subagents took %.0f MB, which is not under %d", crowd, max(memory, whole), limitMB)
			}
		})
	}
}

// treeMemory adds up the proportional set sizes of a process and all below it, in MB. One that has ended counts nothing.
func treeMemory(pid string) (total float64) {
	rollup, _ := os.ReadFile(filepath.Join("/proc", pid, "smaps_rollup"))
	_, rest, _ := strings.Cut(string(rollup), "\nPss:")
	_, _ = fmt.Sscan(rest, &total)
	total /= 1024
	lists, _ := filepath.Glob(filepath.Join("/proc", pid, "task", "*", "children"))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += treeMemory(child)
		}
	}
	return total
}
