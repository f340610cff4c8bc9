//go:build linux

package manual_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lintel/lintel/test/programs"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// desk is where the reader of one page sits: in the sample project, after testdata/desk.txtar has given
// it a past, with a scripted model and no way out of the machine.
type desk struct {
	t               *testing.T
	root, dir, home string
	env             []string
	model           scripted.Server
}

// order begins a prompt that the model answers with the calls that follow it, as JSON.
const order = "Call these: "

func newDesk(t *testing.T) *desk {
	user := t.TempDir()
	d := &desk{t: t, root: programs.Root(t), dir: filepath.Join(user, "shop"), home: filepath.Join(user, ".lintel")}
	must(t, os.CopyFS(d.dir, os.DirFS(filepath.Join(d.root, "examples", "shop"))))
	past, err := txtar.ParseFile("testdata/desk.txtar")
	must(t, err)
	for _, file := range past.Files {
		d.write(filepath.Join(user, file.Name), string(file.Data))
	}
	var cues []struct {
		When string
		scripted.Reply
	}
	must(t, json.Unmarshal([]byte(d.read(filepath.Join(user, "replies.json"))), &cues))
	var asked atomic.Int64
	d.model, err = server.Serve(scripted.Script{Answer: func(request scripted.Request) scripted.Reply {
		if asked.Add(1) > 100 {
			return scripted.Reply{Status: http.StatusBadRequest, Body: "the cues go round in a circle"}
		}
		for _, text := range request.New {
			var reply scripted.Reply
			if calls, ok := strings.CutPrefix(text, order); ok && json.Unmarshal([]byte(calls), &reply.Calls) == nil {
				return reply
			}
			for _, cue := range cues {
				if strings.Contains(text, cue.When) && !json.Valid([]byte(text)) { // a tool's result may quote the cue
					return cue.Reply
				}
			}
		}
		return scripted.Reply{Text: "Done."}
	}})
	must(t, err)
	t.Cleanup(func() { must(t, d.model.Close()) })
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("an example asked for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(outside.Close)
	d.env = []string{
		"PATH=" + programs.Dir(t) + ":" + os.Getenv("PATH"), "HOME=" + user, "LINTEL_HOME=" + d.home, "LINTEL_LOCAL_SERVERS=none",
		"MODEL_URL=" + d.model.URL(), "ANTHROPIC_BASE_URL=" + d.model.URL(), "OPENAI_BASE_URL=" + d.model.URL(),
		"HTTP_PROXY=" + outside.URL, "HTTPS_PROXY=" + outside.URL, "GIT_ALLOW_PROTOCOL=file", "TEST_TELEMETRY_DIR=" + os.DevNull,
	}
	_, err = d.run("bash", "-e", "-c", string(past.Comment))
	must(t, err)
	return d
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (d *desk) write(path, text string) {
	must(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(d.t, os.WriteFile(path, []byte(text), 0o700))
}

func (d *desk) read(path string) string {
	text, err := os.ReadFile(path)
	must(d.t, err)
	return string(text)
}

func (d *desk) command(argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), "env", argv...) // which looks in the desk's PATH
	cmd.Dir, cmd.Env = d.dir, d.env
	return cmd
}

// run takes variables before the program, and gives all that it prints.
func (d *desk) run(argv ...string) (string, error) {
	out, err := d.command(argv...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, out)
	}
	return string(out), err
}

// prints fails unless the program succeeds and prints want.
func (d *desk) prints(want string, argv ...string) error {
	out, err := d.run(argv...)
	if err == nil && !strings.Contains(out, want) {
		err = fmt.Errorf("%s does not print %q:\n%s", strings.Join(argv, " "), want, out)
	}
	return err
}

// tells has the model call a tool, and fails unless some request then holds want.
func (d *desk) tells(want, tool string, arguments map[string]any) error {
	calls, _ := json.Marshal([]any{map[string]any{"name": tool, "arguments": arguments}})
	before := len(d.model.Requests())
	if _, err := d.run("lintel", "exec", order+string(calls)); err != nil {
		return err
	}
	var told []string
	for _, request := range d.model.Requests()[before+1:] {
		if quoted, _ := json.Marshal(want); strings.Contains(string(request.Body), strings.Trim(string(quoted), `"`)) {
			return nil
		}
		told = append(told, request.New...)
	}
	return fmt.Errorf("the model was not told %q, but %q", want, told)
}
