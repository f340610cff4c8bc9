// Package puppet is a stage for the tests of clients, with a model that the client itself directs: a
// prompt that is a scripted.Reply in JSON gets that reply. To anything else, such as a tool's result,
// the model says "Heard: " and what it was told.
package puppet

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/test/programs"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// Stage is an empty working folder, and an environment in which lintel uses the model and nothing else.
type Stage struct {
	Work, Home string
	Model      scripted.Server
	bin        string
	// ctx ends the programs, so that one that hangs fails its test and outlives nothing.
	ctx context.Context
}

// Start makes a stage that lasts as long as the test.
func Start(t *testing.T) Stage {
	t.Helper()
	model, err := server.Serve(scripted.Script{Answer: answer})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := model.Close(); err != nil {
			t.Error(err)
		}
	})
	s := Stage{Work: t.TempDir(), Home: t.TempDir(), Model: model, bin: programs.Dir(t)}
	ctx, stop := context.WithTimeout(context.Background(), 20*time.Second)
	s.ctx = ctx
	t.Cleanup(stop)
	settings := "model: test/scripted\nmodel_context_window: 200000\nlocal_servers: none\nproviders:\n  test: {wire: chat, base_url: '${MODEL_URL}'}\n"
	if err := os.WriteFile(filepath.Join(s.Home, "config.yaml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

// answer heeds only the newest message: earlier ones may be the prompts of interrupted turns. It always
// allows a rewrite, since clients compact and go back.
func answer(request scripted.Request) scripted.Reply {
	reply := scripted.Reply{Deltas: 1, Rewrite: true}
	if n := len(request.New); n == 0 || json.Unmarshal([]byte(request.New[n-1]), &reply) != nil {
		reply.Text = "Heard: " + strings.Join(request.New, "\n")
	}
	return reply
}

// Command prepares a program to run in the working folder, with lintel on its PATH.
func (s Stage) Command(program string, args ...string) *exec.Cmd {
	if program == "lintel" {
		program = filepath.Join(s.bin, program)
	}
	cmd := exec.CommandContext(s.ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = s.Work, 10*time.Second
	cmd.Env = []string{"PATH=" + s.bin + string(filepath.ListSeparator) + os.Getenv("PATH"), "HOME=" + filepath.Join(s.Home, "user"), "LINTEL_HOME=" + s.Home, "MODEL_URL=" + s.Model.URL()}
	return cmd
}

// Call is the prompt that makes the model call a tool, with arguments in JSON.
func Call(tool, arguments string) string {
	return `{"calls":[{"name":"` + tool + `","arguments":` + arguments + `}]}`
}
