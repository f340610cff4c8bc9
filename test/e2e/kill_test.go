//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/test/programs"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// counter is a project whose model numbers each command by the calls that it sees in its history. So a
// command that ran but was forgotten is asked for again, and shows twice in the file "ran".
type counter struct {
	t         *testing.T
	home, dir string
}

func newCounter(t *testing.T) counter {
	model, err := server.Serve(scripted.Script{Forget: true, Answer: func(request scripted.Request) scripted.Reply {
		n := bytes.Count(request.Body, []byte("tee -a ran"))
		if last := request.New[len(request.New)-1]; strings.Contains(last, "number-") && n%2 == 0 {
			return scripted.Reply{Text: fmt.Sprint("Counted to ", n)}
		}
		return step{Run: fmt.Sprintf("echo number-%d | tee -a ran", n)}.reply()
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { // the server also checks that each request extends the last, and answers every call
		if err := model.Close(); err != nil {
			t.Error(err)
		}
	})
	c := counter{t, t.TempDir(), t.TempDir()}
	settings := fmt.Sprintf("model: test/scripted\nmodel_context_window: 1000000\nproviders:\n  test: {wire: chat, base_url: %q}\n", model.URL())
	if err := os.WriteFile(filepath.Join(c.home, "config.yaml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c counter) lintel(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(programs.Dir(c.t), "lintel"), args...)
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), "LINTEL_HOME="+c.home, "HOME="+c.home+"-user")
	cmd.Stderr = new(strings.Builder)
	return cmd
}

func (c counter) run(args ...string) []byte {
	cmd := c.lintel(args...)
	out, err := cmd.Output()
	if err != nil {
		c.t.Errorf("lintel %v: %v\n%s%s", args, err, out, cmd.Stderr)
	}
	return out
}

// reports counts what --json has said is complete.
type reports struct {
	thread string
	items  map[string]int
	turns  int
}

func (r *reports) add(events []byte) {
	for line := range bytes.Lines(events) {
		var event struct {
			Type   string
			Thread string `json:"thread_id"`
			Item   struct {
				Text   string
				Output string `json:"aggregated_output"`
			}
		}
		if json.Unmarshal(line, &event) != nil {
			continue // the kill cut it
		}
		switch event.Type {
		case "thread.started":
			r.thread = event.Thread
		case "item.completed":
			r.items[event.Item.Text+event.Item.Output]++
		case "turn.completed":
			r.turns++
		}
	}
}

func TestKillAtRandomMoments(t *testing.T) {
	t.Parallel()
	const kills = 200
	c, said := newCounter(t), reports{items: map[string]int{}}
	said.add(c.run("exec", "--json", "Count."))
	random, span := rand.New(rand.NewPCG(7, 7)), 20*time.Millisecond
	for killed := 0; killed < kills; {
		var events bytes.Buffer
		cmd := c.lintel("exec", "--json", "resume", said.thread, "Go on.")
		cmd.Stdout = &events
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		timer := time.AfterFunc(time.Duration(random.Float64()*float64(span)), func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		timer.Stop()
		said.add(events.Bytes())
		// The span settles where about one run in eight ends by itself, so kills fall all over a run on any machine.
		switch {
		case cmd.ProcessState.ExitCode() == -1:
			killed, span = killed+1, span*103/100
		case err == nil:
			span = span * 80 / 100
		default:
			t.Fatalf("after %d kills: %v\n%s%s", killed, err, &events, cmd.Stderr)
		}
	}
	said.add(c.run("exec", "--json", "resume", said.thread, "Finish."))

	var thread protocol.Thread
	if err := json.Unmarshal(c.run("export", "--format", "json", said.thread), &thread); err != nil {
		t.Fatal(err)
	}
	ends := map[protocol.TurnStatus]int{}
	for _, turn := range thread.Turns {
		ends[turn.Status]++
		for _, item := range turn.Items {
			switch body := item.Body.(type) {
			case protocol.AgentMessage:
				said.items[body.Text]--
			case protocol.CommandExecution:
				said.items[body.AggregatedOutput]--
			}
		}
	}
	for text, missing := range said.items {
		if missing > 0 {
			t.Errorf("%q was reported complete, and is not in the log", text)
		}
	}
	if ends[protocol.TurnDone] < said.turns || ends[protocol.TurnInterrupted] < kills/10 || len(ends) != 2 {
		t.Errorf("the log's turns are %v, after %d kills and %d turns reported complete", ends, kills, said.turns)
	}
	ran, err := os.ReadFile(filepath.Join(c.dir, "ran"))
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(string(ran)) {
		if seen[line] {
			t.Errorf("%q ran twice", line)
		}
		seen[line] = true
	}
	t.Logf("turns: %v; commands: %d", ends, len(seen))
}

func TestTwentyProcessesAtOnce(t *testing.T) {
	t.Parallel()
	const processes = 20
	c := newCounter(t)
	var group sync.WaitGroup
	for i := range processes {
		group.Go(func() {
			word := fmt.Sprintf("task%dz", i)
			c.run("exec", word)
			if found := c.run("threads", "--search", word); bytes.Count(found, []byte("\n")) != 1 {
				t.Errorf("the search for %s found:\n%s", word, found)
			}
		})
	}
	group.Wait()
	if all := c.run("threads"); bytes.Count(all, []byte("\n")) != processes {
		t.Errorf("the list is:\n%s", all)
	}
}
