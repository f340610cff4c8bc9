package adapters_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

func init() { time.Local = time.UTC }

const fixtureID = "018bcfe5-6800-7000-8000-0123456789ab"

// version1 copies a state folder as the first release wrote it. Never change those files: users have the like.
func version1(t *testing.T) (store storage.Store, home string) {
	home = t.TempDir()
	check(t, os.CopyFS(home, os.DirFS(filepath.Join("testdata", "version1"))))
	return adapters.New(home), home
}

func TestVersion1Resumes(t *testing.T) {
	store, _ := version1(t)
	log, state := open(t, store, fixtureID)
	equal(t, "history", texts(state.History), []string{"Fix the <b>total</b>", "A summary.", "Go on"})
	equal(t, "state",
		[]any{state.Thread.Name, state.Thread.TokenUsage.Total.Cost, state.Thread.UpdatedAt, state.Unfinished.ID, state.Model, state.Counted, state.Tools[0].Name, len(state.System)},
		[]any{"Totals", 0.025, int64(1_700_000_008), "turn-3", "local/m", 0, "apply_patch", 1050})
	state, err := log.Rewind("turn-2")
	check(t, err)
	equal(t, "history brought back", texts(state.History), []string{"Fix the <b>total</b>", "A summary.", "Taken back"})
	finds(t, store, "货币 totals", fixtureID)
}

// A field that is renamed or dropped in the protocol would silently vanish from old logs.
func TestVersion1LosesNoField(t *testing.T) {
	store, home := version1(t)
	var read, stored []string
	for record, err := range store.Records(fixtureID) {
		check(t, err)
		text, err := json.Marshal(record)
		check(t, err)
		read = append(read, string(text))
	}
	log, err := os.ReadFile(filepath.Join(home, "threads", fixtureID+".jsonl"))
	check(t, err)
	for line := range strings.Lines(string(log)) {
		if strings.HasSuffix(line, "\n") && !strings.Contains(line, `"type":"part"`) {
			stored = append(stored, line)
		}
	}
	equal(t, "records", len(read), len(stored))
	var within func(path string, want, got any)
	within = func(path string, want, got any) {
		switch want := want.(type) {
		case map[string]any:
			object, _ := got.(map[string]any)
			for key := range want {
				within(path+"."+key, want[key], object[key])
			}
		case []any:
			list, _ := got.([]any)
			equal(t, path, len(list), len(want))
			for i := range want {
				within(path, want[i], list[i])
			}
		default:
			if !strings.HasPrefix(fmt.Sprint(want), "@value:") && path != ".header.tools" {
				equal(t, path, got, want)
			}
		}
	}
	for i := range stored {
		var want, got map[string]any
		check(t, json.Unmarshal([]byte(stored[i]), &want))
		check(t, json.Unmarshal([]byte(read[i]), &got))
		for _, framing := range []string{"n", "type", "rewrite"} {
			delete(want, framing)
		}
		within("", want, got)
	}
}

func TestPrintedForms(t *testing.T) {
	store, _ := version1(t)
	var out bytes.Buffer
	console := adapters.Console{Store: store, Out: &out}
	printed := func(err error) string {
		check(t, err)
		defer out.Reset()
		return out.String()
	}
	for name, got := range map[string]string{
		"replay.txt": printed(console.Replay(fixtureID)),
		"export.md":  printed(console.Export(fixtureID, "markdown")),
	} {
		if want, _ := os.ReadFile(filepath.Join("testdata", name)); got != string(want) {
			t.Errorf("%s is now:\n%s", name, got)
		}
	}

	text := printed(console.Export(fixtureID, "json"))
	equal(t, "controls in JSON", strings.ContainsAny(text, "\x1b\u009b"), false)
	var exported protocol.Thread
	check(t, json.Unmarshal([]byte(text), &exported))
	equal(t, "output in JSON", exported.Turns[0].Items[4].Body.(protocol.CommandExecution).AggregatedOutput, "\x1b[2J\u009b```\n@value: is text\n")

	sent := func(_ storage.Header, history []*protocol.Message, _ storage.Step) ([]byte, error) {
		return fmt.Append(nil, len(history), " ", history[len(history)-1].Text), nil
	}
	for n, want := range []string{"2 The mode is auto.", "6 Summarise.", "3 Taken back"} {
		equal(t, "request", printed(console.Request(fixtureID, n+1, sent)), want)
	}
	refused(t, console.Request(fixtureID, 4, sent), protocol.CodeInvalid)
}
