//go:build integration && unix

package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/tmux"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// desk is a shell in tmux, in a folder of its own, where lintel talks to a scripted model.
type desk struct {
	*tmux.Pane
	t         *testing.T
	dir, home string
	model     scripted.Server
}

func newDesk(t *testing.T, url string) *desk {
	d := &desk{t: t, dir: t.TempDir(), home: t.TempDir()}
	d.write(filepath.Join(d.home, "config.yaml"), fmt.Sprintf("model: test/scripted\nmodel_context_window: 200000\nproviders:\n  test: {wire: chat, base_url: %q}\n", url))
	d.Pane = tmux.Start(t, d.dir, 80, 24, "LINTEL_HOME="+d.home, "VISUAL=", "EDITOR=sed -i s/draft/edited/", "PATH="+programs.Dir(t)+":"+os.Getenv("PATH"))
	d.Enter("echo earlier output | tr a-z A-Z")
	d.Wait("EARLIER OUTPUT")
	return d
}

func scriptedDesk(t *testing.T, replies ...scripted.Reply) *desk {
	model, err := server.Start(replies...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := model.Close(); err != nil {
			t.Error(err)
		}
	})
	d := newDesk(t, model.URL())
	d.model = model
	return d
}

func (d *desk) write(path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		d.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) open(flags string) {
	d.Enter("lintel " + flags)
	d.Wait("test/scripted")
}

func (d *desk) once(texts ...string) {
	d.t.Helper()
	all := d.All()
	for _, text := range texts {
		if n := strings.Count(all, text); n != 1 {
			d.t.Fatalf("%q is there %d times:\n%s", text, n, all)
		}
	}
}

// sent is the last that the model was told in its nth request.
func (d *desk) sent(n int) string {
	d.Until("request", func() bool { return d.Screen() != "" && len(d.model.Requests()) > n })
	told := d.model.Requests()[n].New
	return told[len(told)-1]
}

// restored checks that the shell has its terminal as it was.
func (d *desk) restored() {
	d.t.Helper()
	d.Until("prompt", func() bool { return d.Show("#{pane_current_command}") != "lintel" })
	d.Enter("stty -a | grep -Eo -- '-?(icanon|opost)' | sort | xargs echo modes:")
	d.Wait("modes: icanon opost")
	if got := d.Show("#{cursor_flag} #{wrap_flag} #{alternate_on}"); got != "1 1 0" {
		d.t.Errorf("cursor, autowrap and alternate screen are %s", got)
	}
	d.Paste("echo pasted | tr a-z A-Z\n")
	d.Wait("PASTED")
}

func toolCall(tool, field, value string) scripted.Reply {
	arguments, _ := json.Marshal(map[string]string{field: value})
	return scripted.Reply{Calls: []scripted.Call{{Name: tool, Arguments: arguments}}}
}

func TestTUITask(t *testing.T) {
	d := scriptedDesk(t,
		toolCall("apply_patch", "input", "*** Begin Patch\n*** Add File: note.txt\n+a new note\n*** End Patch"),
		scripted.Reply{Text: "The note is written."},
		scripted.Reply{Text: "This never ends", Break: scripted.Stall})
	note := filepath.Join(d.dir, "note.txt")
	d.open("--mode build")
	d.Enter("Write a note")
	d.Wait("esc stop the turn")
	d.Wait("+ a new note")
	d.Resize(50, 20)
	d.Keys("y")
	d.Wait("1 file changed")
	if _, err := os.Stat(note); err != nil {
		t.Fatal(err)
	}

	d.Enter("Go on")
	d.Wait("This never ends")
	d.Keys("Escape")
	d.Wait("Interrupted")
	d.Enter("/diff")
	d.Wait("This thread's changes")
	d.Resize(100, 30)
	d.Keys("q")
	d.Wait("Ask anything")
	d.Enter("/undo")
	d.Wait("Take back the last turn's changes?")
	d.Keys("y")
	d.Wait("Undone")
	if _, err := os.Stat(note); err == nil {
		t.Error("the note is still there")
	}

	d.Keys("C-d")
	d.Wait("lintel resume ")
	d.restored()
	d.once("EARLIER OUTPUT", "Write a note", "a new note", "The note is written.", "This never ends")
	if strings.Contains(d.All(), "Ask anything") {
		t.Errorf("the live area was left behind:\n%s", d.All())
	}
	d.Enter("clear; " + regexp.MustCompile(`lintel resume \S+`).FindString(d.All()))
	d.Wait("Resumed")
	d.Wait("The note is written.")
}

func TestTUIDraggedWhileStreaming(t *testing.T) {
	pieces, asked := make(chan string), atomic.Bool{}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		asked.Store(true)
		for piece := range pieces {
			content, _ := json.Marshal(piece)
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%s}}]}\n\n", content)
			w.(http.Flusher).Flush()
		}
		fmt.Fprint(w, "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}],\"usage\":{\"prompt_tokens\":9,\"completion_tokens\":9}}\n\ndata: [DONE]\n\n")
	}))
	t.Cleanup(model.Close)
	d := newDesk(t, model.URL)
	d.open("Talk")
	d.Until("request", func() bool { return d.Screen() != "" && asked.Load() })

	command := "docker run --rm " + strings.Repeat("--volume /one/two:/three ", 8) + "image"
	words := []string{"EARLIER OUTPUT", "\n" + command}
	for i := range 240 {
		words = append(words, fmt.Sprintf("w%03dx", i))
		pieces <- words[len(words)-1] + " and a few more words" + map[bool]string{false: " ", true: "\n\n"}[i%6 == 5]
		// There and back between 100 and 30 columns.
		d.Resize(30+max(i*7%140-70, 70-i*7%140), 24+i%3)
	}
	d.Resize(80, 24)
	pieces <- "```sh\n" + command + "\n```\n"
	close(pieces)
	d.Wait("Ask anything · / commands")
	d.once(append(words, "Ask anything")...)
	if all := d.All(); strings.Contains(all, "esc stops") || strings.Contains(all, "steers") {
		t.Errorf("the live area was left behind:\n%s", all)
	}
}

func TestTUIWriting(t *testing.T) {
	d := scriptedDesk(t, scripted.Reply{Text: "First."}, scripted.Reply{Text: "Second."}, scripted.Reply{Text: "Third."}, scripted.Reply{Text: "Fourth."})
	d.write(filepath.Join(d.dir, "deep", "checkout.go"), "package deep\n")
	d.open("")
	say := func(n int, reply, want string) {
		t.Helper()
		d.Keys("Enter")
		if got := d.sent(n); got != want {
			t.Fatalf("the model got %.200q, want %.200q", got, want)
		}
		d.Wait(reply)
		d.Wait("Ask anything")
	}
	d.Paste("one\ntwo\nthree")
	say(0, "First.", "one\ntwo\nthree")

	long := strings.Repeat("a line of fifty characters, with a tab\tand 日本\n", 2000) + "end"
	d.Paste(long)
	d.Wait("[Pasted 2001 lines]")
	d.Keys("C-o")
	d.Wait("  end")
	say(1, "Second.", long)

	d.Keys("a", "S-Enter", "b", "M-Enter", "c", "C-j")
	d.Type("日本語")
	d.Keys("Left")
	d.Until("cursor on the caret", func() bool { return d.Show("#{cursor_x} #{cursor_flag} #{cursor_character}") == "6 1 語" })
	say(2, "Third.", "a\nb\nc\n日本語")

	d.Type("draft @dchk")
	d.Wait("deep/checkout.go")
	d.Keys("Tab", "C-g")
	d.Wait("edited @deep/checkout.go")
	for width := 1; width < 6; width++ {
		d.Resize(width, width)
	}
	d.Resize(79, 24)
	d.Until("wide screen", func() bool {
		return strings.Contains(d.Screen(), "edited @deep/checkout.go\n\n  auto · test/scripted")
	})
	say(3, "Fourth.", "edited @deep/checkout.go ")

	d.Enter("!seq 101 112")
	d.Wait("│ 105")
}

func TestTUIRestoresTheTerminal(t *testing.T) {
	// SIGABRT takes the runtime's way of a panic in a goroutine that nobody recovers.
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGABRT} {
		t.Run(signal.String(), func(t *testing.T) {
			d := scriptedDesk(t)
			d.Enter("sh -c 'echo $$ >pid; exec lintel resume'")
			d.Wait("There is no earlier thread here.")
			written, _ := os.ReadFile(filepath.Join(d.dir, "pid"))
			var pid int
			if _, err := fmt.Sscan(string(written), &pid); err != nil {
				t.Fatal(err)
			}
			if err := syscall.Kill(pid, signal); err != nil {
				t.Fatal(err)
			}
			d.Until("end of the program", func() bool { return d.Screen() != "" && syscall.Kill(pid, 0) != nil })
			d.restored()
		})
	}
	t.Run("ctrl+z", func(t *testing.T) {
		d := scriptedDesk(t)
		d.open("")
		d.Type("a draft")
		d.Keys("C-z")
		d.restored()
		d.Enter("fg")
		d.Wait("› a draft")
		d.Type(" goes on")
		d.Wait("› a draft goes on")
	})
}

func TestTUITrust(t *testing.T) {
	d := scriptedDesk(t)
	d.write(filepath.Join(d.dir, ".lintel", "config.yaml"), "mode: plan\n")
	for _, answer := range []struct{ key, mode string }{{"n", "auto"}, {"t", "plan"}} {
		d.Enter("clear; lintel")
		d.Wait("mode: plan")
		d.Wait("enter confirm")
		if d.Keys(answer.key); answer.key == "t" {
			d.Keys("Enter")
		}
		d.Wait(answer.mode + " · test/scripted")
		d.Keys("C-d")
		d.restored()
	}
	d.Enter("clear; lintel")
	d.Wait("plan · test/scripted")
}

func TestTUILapsedTrust(t *testing.T) {
	d := scriptedDesk(t)
	d.write(filepath.Join(d.dir, ".lintel", "config.yaml"), "mode: plan\n")
	d.Enter("lintel trust --yes; rm -r .lintel; clear; lintel")
	d.Wait("No, open no thread")
	d.Wait("enter confirm")
	d.Keys("n")
	d.Wait("--withdraw")
	d.Enter("clear; lintel")
	d.Wait("enter confirm")
	d.Keys("t", "Enter")
	d.Wait("auto · test/scripted")
}

func TestTUIWithoutATerminal(t *testing.T) {
	d := scriptedDesk(t)
	d.Enter("echo hello | lintel; echo code $?")
	d.Wait("code 2")
	d.once("lintel exec PROMPT")
}
