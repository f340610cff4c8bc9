//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/lintel/lintel/contracts/protocol"
	stores "github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
	"github.com/lintel/lintel/test/programs"
)

const lastWords = "That was the last item."

// transcript writes a thread of messages, commands and edits, and never compacts it.
func (a archive) transcript(items, perTurn int) string {
	thread := protocol.Thread{ID: uuid.Must(uuid.NewV7()).String(), Setup: protocol.Setup{Cwd: a.work, Model: "bench/" + benchModel, Mode: protocol.ModeAuto}, Preview: a.prose(10)}
	log, _, err := stores.New(a.home).Create(storage.Header{Thread: thread, System: "Help."})
	must(a.b, err)
	done := protocol.Outcome{Status: protocol.Completed}
	for n := 0; n < items; {
		turn := protocol.Turn{ID: uuid.NewString(), Status: protocol.TurnInProgress}
		add := func(record storage.Record) {
			record.TurnID = turn.ID
			must(a.b, log.Append(record))
		}
		add(storage.Record{Turn: &turn})
		for i := 0; i < perTurn; i, n = i+1, n+1 {
			message, item := protocol.Message{Role: protocol.RoleAssistant, Text: a.prose(60)}, protocol.Item{ID: fmt.Sprint("item", n)}
			switch {
			case n == items-1:
				item.Body = protocol.AgentMessage{Text: lastWords}
			case i == 0:
				message.Role, item.Body = protocol.RoleUser, protocol.UserMessage{Content: []protocol.Input{{Type: protocol.InputText, Text: message.Text}}}
			case i%3 == 0:
				item.Body = protocol.AgentMessage{Text: message.Text + "\n\n- **one** `two`\n- three\n\n```go\nreturn nil // four\n```"}
			case i%3 == 1:
				item.Body = protocol.CommandExecution{Command: "make", AggregatedOutput: strings.Repeat(a.prose(8)+"\n", 20), Outcome: done}
			default:
				change := protocol.FileUpdate{Path: filepath.Join(a.work, "main.go"), Kind: protocol.ChangeKind{Type: "update"}, Diff: "@@ -1,0 +1,12 @@\n" + strings.Repeat("+"+a.prose(8)+"\n", 12)}
				item.Body = protocol.FileChange{Changes: []protocol.FileUpdate{change}, Outcome: done}
			}
			add(storage.Record{Message: &message})
			add(storage.Record{Item: &item})
		}
		turn.Status = protocol.TurnDone
		add(storage.Record{Turn: &turn})
	}
	must(a.b, log.Close())
	return thread.ID
}

// BenchmarkWebPage opens stored threads in a browser with nothing cached, each for the first time. The
// page is usable when the thread's end is painted above the composer. The window is open and idle,
// but for one figure, where it competes with its own start. No peer has such a page.
func BenchmarkWebPage(b *testing.B) {
	a := newArchive(b)
	link := announced(b, a.command("web", "--no-open", "--listen", "127.0.0.1"))

	b.ReportMetric(0, "ns/op")
	for _, shape := range []struct {
		name                           string
		items, perTurn, restMs, rounds int
	}{
		{"20-items", 20, 20, 1000, 7}, {"5000-items", 5000, 20, 1000, 7}, {"5000-in-one-turn", 5000, 5000, 1000, 7},
		{"5000-while-browser-starts", 5000, 20, 0, 7}, {"50000-items", 50_000, 20, 1000, 3},
	} {
		var links []string
		for range shape.rounds {
			links = append(links, link+"#"+a.transcript(shape.items, shape.perTurn))
		}
		must(b, a.command("threads").Run()) // indexes them, as their use would have
		browser := exec.Command(filepath.Join(programs.Root(b), "modules", "web", "page", "drive"), "bench")
		browser.Env, browser.Stderr = append(os.Environ(), "LINKS="+strings.Join(links, " "), "LAST_WORDS="+lastWords, fmt.Sprint("REST_MS=", shape.restMs)), os.Stderr
		figures, err := browser.Output()
		must(b, err)
		var times, sizes []float64
		for line := range strings.Lines(string(figures)) {
			var took, size float64
			_, err := fmt.Sscan(line, &took, &size)
			must(b, err)
			times, sizes = append(times, took), append(sizes, size/1000)
		}
		b.ReportMetric(median(times), shape.name+"-ms")
		b.ReportMetric(median(sizes), "page-KB")
	}
}
