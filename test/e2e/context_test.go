//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/programs"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

const (
	taskRequest = "Audit every ledger, and keep 合計 exact."
	taskRule    = "Never round a sum."
	taskPlan    = "Check the ledgers one by one"
	taskSkill   = "Count twice."
)

// windowRun is one turn of the built program, with a model that has a small window.
type windowRun struct {
	wire   string
	window int
	files  map[string]string
	script scripted.Script
}

// run gives the program's output and error, and what the model was sent.
func (w windowRun) run(t *testing.T) (string, []scripted.Request, error) {
	t.Helper()
	model, err := server.Serve(w.script)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, text := range w.files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(programs.Dir(t), "lintel"), "exec", "-c", "model=test/scripted", "-c", fmt.Sprint("model_context_window=", w.window),
		"-c", fmt.Sprintf("providers.test={wire: %s, base_url: %q}", w.wire, model.URL()), taskRequest)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	output, err := cmd.CombinedOutput()
	if err := model.Close(); err != nil {
		t.Error(err)
	}
	return string(output[max(0, len(output)-2000):]), model.Requests(), err
}

func calling(name, arguments string) scripted.Reply {
	return scripted.Reply{Rewrite: true, Calls: []scripted.Call{{Name: name, Arguments: json.RawMessage(arguments)}}}
}

func ledger(bytes int) map[string]string {
	return map[string]string{"books/ledger.txt": strings.Repeat("an entry of the ledger, in words\n", bytes/33)}
}

// readLedger differs at each step, so that it is not taken for a model that is stuck.
func readLedger(step int) scripted.Reply {
	return calling("read_file", fmt.Sprintf(`{"path":"books/ledger.txt","limit":%d}`, 500+step))
}

var contextWires = []string{"chat", "responses", "messages"}

func asksForSummary(r scripted.Request) bool {
	return len(r.New) > 0 && strings.Contains(r.New[len(r.New)-1], "replaced by a summary")
}

func TestFirstRequestIsSmall(t *testing.T) {
	for _, wire := range contextWires {
		output, requests, err := windowRun{wire, 200_000, nil, scripted.Script{Replies: []scripted.Reply{{Text: "Done."}}}}.run(t)
		if err != nil {
			t.Fatal(err, output)
		}
		size := len(requests[0].Body)
		if t.Log(wire, size, "bytes"); size > 9000 {
			t.Errorf("%s: the first request is over 9 KB", wire)
		}
	}
}

func TestOverflowIsCompactedOnce(t *testing.T) {
	for _, wire := range contextWires {
		steps, summaries, overflows := 0, 0, 0
		output, requests, err := windowRun{wire, 200_000, ledger(7000), scripted.Script{Window: 8000, Answer: func(r scripted.Request) scripted.Reply {
			if asksForSummary(r) {
				if summaries++; !r.NoCalls && wire != "messages" { // there, a tool_choice would void the cache
					t.Errorf("%s: the request for a summary allows calls", wire)
				}
				return scripted.Reply{Text: "Some ledgers are checked.", Rewrite: true}
			}
			if steps++; summaries > 0 || steps > 10 {
				return scripted.Reply{Text: "Done.", Rewrite: true}
			}
			return readLedger(steps)
		}}}.run(t)
		for _, r := range requests {
			if r.Overflowed {
				overflows++
			}
		}
		if err != nil || overflows != 1 || summaries != 1 || !bytes.Contains(requests[len(requests)-1].Body, []byte("Some ledgers are checked.")) {
			t.Errorf("%s: %v after %d overflows and %d summaries:\n%s", wire, err, overflows, summaries, output)
		}
	}
}

func TestCompactionBreakers(t *testing.T) {
	for reason, summary := range map[string]scripted.Reply{
		"compaction failed 3 times in a row": {Status: 400, Body: `{"error":{"message":"no"}}`, Rewrite: true},
		"context window filled again":        {Text: "Some ledgers are checked.", Rewrite: true},
	} {
		steps, summaries := 0, 0
		output, _, err := windowRun{"chat", 8000, ledger(6000), scripted.Script{Window: 8000, Answer: func(r scripted.Request) scripted.Reply {
			if asksForSummary(r) {
				summaries++
				return summary
			}
			if steps++; steps > 30 {
				return scripted.Reply{Text: "Done.", Rewrite: true}
			}
			reply := readLedger(steps)
			reply.Calls = append(reply.Calls, readLedger(-steps).Calls...)
			return reply
		}}}.run(t)
		if err == nil || summaries != 3 || !strings.Contains(output, reason) {
			t.Errorf("want %q; got %v after %d summaries:\n%s", reason, err, summaries, output)
		}
	}
}

func TestTaskOutlastsTheWindow(t *testing.T) {
	t.Run("1000 steps in 32000 tokens", func(t *testing.T) { longTask(t, "chat", 1000, 32_000, 2000) })
	for _, wire := range contextWires {
		t.Run("100 steps in 8000 tokens, "+wire, func(t *testing.T) { longTask(t, wire, 100, 8000, 600) })
	}
}

// longTask plays a model whose summaries keep nothing, so all that survives is Lintel's doing.
func longTask(t *testing.T, wire string, length, window, output int) {
	files := ledger(output)
	files["AGENTS.md"], files["books/AGENTS.md"], files[".agents/skills/audit/SKILL.md"] = taskRule, "Books are sacred.", "# Audits\n"+taskSkill
	first := calling("update_plan", fmt.Sprintf(`{"plan":[{"step":%q,"status":"in_progress"}]}`, taskPlan))
	first.Calls = append(first.Calls, calling("skill", `{"name":"audit"}`).Calls[0], readLedger(0).Calls[0])
	steps, summaries, rewrites, wanted := 0, 0, 0, []string{taskRequest, taskRule}
	text, _, err := windowRun{wire, window, files, scripted.Script{Forget: true, Answer: func(r scripted.Request) scripted.Reply {
		for _, want := range wanted {
			if !bytes.Contains(r.Body, []byte(want)) {
				t.Errorf("step %d lacks %q", steps, want)
			}
		}
		if r.Tokens > window {
			t.Errorf("step %d has %d tokens", steps, r.Tokens)
		}
		if asksForSummary(r) {
			summaries++
			return scripted.Reply{Text: "Nothing to report.", Rewrite: true}
		}
		if r.Rewrote {
			rewrites++
		}
		if steps++; steps == 1 {
			wanted = append(wanted, taskPlan, taskSkill, "Books are sacred.", "books/ledger.txt")
			return first
		}
		if steps > length || t.Failed() {
			return scripted.Reply{Text: "Done.", Rewrite: true}
		}
		reply := readLedger(steps)
		reply.Text = strings.Repeat("This one adds up. ", output/50)
		return reply
	}}}.run(t)
	t.Logf("%d rewrites, of which %d summaries", rewrites, summaries)
	if err != nil || steps != length+1 || summaries < 3 || rewrites <= summaries || window > 8000 && rewrites > length/10 {
		t.Errorf("%v after %d steps:\n%s", err, steps, text)
	}
}

func TestManyLargeResultsOfOneReplyNeedNoSummary(t *testing.T) {
	var many scripted.Reply
	for step := range 100 {
		many.Calls = append(many.Calls, readLedger(step).Calls...)
	}
	output, requests, err := windowRun{"chat", 200_000, ledger(14_000), scripted.Script{Replies: []scripted.Reply{many, {Text: "Done."}}}}.run(t)
	if err != nil {
		t.Fatal(err, output)
	}
	results := requests[1].New[:100]
	if size := len(strings.Join(results, "")); size > 200_000*4/3 || strings.Contains(results[0], "left out") ||
		!strings.Contains(results[20], "the whole text is in") || !strings.Contains(results[99], "too much at once") {
		t.Errorf("%d bytes, with\n%s\nand\n%s", size, results[20], results[99])
	}
}
