//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/test/tmux"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// screen is an agent's interface in tmux.
type screen struct {
	*tmux.Pane
	*agent
	// usable is the milliseconds from Enter until the editor and the model's name were in view.
	usable float64
}

// codexModel is one for which Codex offers no newer one before its first screen.
const codexModel = "gpt-6-sol"

func (a *agent) screen(script scripted.Script, args ...string) *screen {
	a.serve(script)
	model := "bench/scripted"
	if a.variable == "CODEX_HOME" {
		model = codexModel
		a.configure(fmt.Sprintf("projects.%q.trust_level = \"trusted\"\n", a.work))
	}
	s := &screen{Pane: tmux.Start(a.b, a.work, 100, 40, a.variable+"="+a.home, "LINTEL_LOCAL_SERVERS=none"), agent: a}
	a.b.Cleanup(a.endProcesses)
	// The pane outlives the program, so that ending the program does not end the server.
	s.Do("set", "-g", "remain-on-exit", "on")
	s.Type("exec " + a.program + " " + strings.Join(args, " ") + " -m " + model)
	began := time.Now()
	s.Keys("Enter")
	s.Until("usable screen", func() bool {
		shown := strings.ToLower(s.Screen())
		return strings.Contains(shown, "›") && strings.Contains(shown, model)
	})
	s.usable = ms(time.Since(began))
	return s
}

func (s *screen) close() { s.Do("respawn-pane", "-k", "true") }

// processes gives the /proc folders of the agent's own program.
func (a *agent) processes() (found []string) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range all {
		program, _ := os.Readlink(process + "/exe")
		environ, _ := os.ReadFile(process + "/environ")
		if filepath.Base(program) == filepath.Base(a.program) && strings.Contains(string(environ), a.variable+"="+a.home+"\x00") {
			found = append(found, process)
		}
	}
	return found
}

func (a *agent) endProcesses() {
	for _, process := range a.processes() {
		pid, _ := strconv.Atoi(filepath.Base(process))
		if running, err := os.FindProcess(pid); err == nil {
			_ = running.Kill() // it may have ended by itself
		}
	}
}

// sum adds up the number that follows a label in some files of each of the agent's processes.
func (a *agent) sum(pattern, label string) (total float64) {
	for _, process := range a.processes() {
		files, _ := filepath.Glob(filepath.Join(process, pattern))
		for _, file := range files {
			if data, err := os.ReadFile(file); err == nil {
				var n float64
				_, rest, _ := strings.Cut(string(data), label)
				_, err = fmt.Sscan(rest, &n)
				must(a.b, err)
				total += n
			}
		}
	}
	return total
}

// cpu is the milliseconds for which the living threads have run.
func (a *agent) cpu() float64 { return a.sum("task/*/schedstat", "") / 1e6 }

// memory is the resident MB, in which a page that the processes share counts once.
func (a *agent) memory() float64 { return a.sum("smaps_rollup", "\nPss:") / 1024 }

// say pauses before Enter, which Codex would otherwise take for a part of a paste.
func (s *screen) say(text string) {
	s.Type(text)
	s.Wait(text)
	time.Sleep(300 * time.Millisecond)
	s.Keys("Enter")
}

// waitForEnd looks seldom, to leave the machine to the program.
func (s *screen) waitForEnd() {
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline) && !strings.Contains(s.Screen(), "That is all."); {
		time.Sleep(100 * time.Millisecond)
	}
	s.Wait("That is all.")
}

// keyDelay is the median milliseconds from a key to its echo, with tmux's own time to send and to read.
func (s *screen) keyDelay() float64 {
	var delays []float64
	for n := range 30 {
		began := time.Now()
		s.Type("q")
		s.Wait("› " + strings.Repeat("q", n+1))
		delays = append(delays, ms(time.Since(began)))
		time.Sleep(30 * time.Millisecond)
	}
	return median(delays)
}

// longReply is Markdown of a size, in deltas of four bytes.
func longReply(size int) scripted.Script {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		fmt.Fprintf(&text, "## Step %d\n\n%s\n\n- one `item`\n- another\n\n```go\nfunc step%[1]d(n int) string {\n\treturn fmt.Sprint(\"step\", n*2) // twice\n}\n```\n\n",
			n, strings.Repeat("The **order** is priced in `Total`, and each of its lines adds to the sum. ", 6))
	}
	reply := scripted.Reply{Text: text.String() + "That is all.", Deltas: size / 4}
	return scripted.Script{Forget: true, Answer: func(request scripted.Request) scripted.Reply {
		if len(request.New) > 0 && request.New[len(request.New)-1] == "Explain." {
			return reply
		}
		return scripted.Reply{Text: "Done."}
	}}
}

func BenchmarkTUI(b *testing.B) {
	each := func(name, unit string, rounds int, script scripted.Script, measure func(*screen) float64) {
		b.Run(name, func(b *testing.B) {
			lintel, codex := agents(b)
			of := func(a *agent) func() float64 {
				return func() float64 {
					s := a.screen(script)
					defer s.close()
					return measure(s)
				}
			}
			compare(b, unit, rounds, of(lintel), of(codex))
		})
	}
	stream := func(s *screen) float64 {
		time.Sleep(time.Second)
		before := s.cpu()
		s.say("Explain.")
		s.waitForEnd()
		return s.cpu() - before
	}
	each("start", "ms", 5, answers, func(s *screen) float64 { return s.usable })
	each("stream", "cpu-ms", 1, longReply(60_000), stream)
	each("memory", "MB", 1, longReply(60_000), func(s *screen) float64 {
		stream(s)
		return s.memory()
	})
	each("idle", "cpu-ms", 1, answers, func(s *screen) float64 {
		time.Sleep(2 * time.Second)
		before := s.cpu()
		time.Sleep(2 * time.Second)
		return s.cpu() - before
	})
}

// BenchmarkTUIKeys times a key in a new thread, under a reply that keeps coming, and after 10,000 messages.
func BenchmarkTUIKeys(b *testing.B) {
	lintel, _ := agents(b)
	b.ReportMetric(0, "ns/op")
	lintel.config += "model_context_window: 100000000\n"
	measure := func(name string, script scripted.Script, prepare func(*screen)) {
		s := lintel.screen(script)
		defer s.close()
		prepare(s)
		b.ReportMetric(s.keyDelay(), name+"-ms")
	}
	measure("new", answers, func(*screen) {})
	measure("streaming", longReply(4_000_000), func(s *screen) {
		s.say("Explain.")
		s.Wait("Step")
	})
	step := 0
	measure("long", scripted.Script{Forget: true, Answer: func(scripted.Request) (reply scripted.Reply) {
		if step++; step > 50 {
			return scripted.Reply{Text: "That is all."}
		}
		for n := range 200 {
			reply.Calls = append(reply.Calls, calling("read_file", "path", fmt.Sprintf("%d-%d", step, n)).Calls...)
		}
		return reply
	}}, func(s *screen) {
		s.say("Work.")
		s.waitForEnd()
	})
}
