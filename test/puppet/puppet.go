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
	"sync"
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
	model, err := server.Serve(scripted.Script{Answer: director()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := model.Close(); err != nil {
			t.Error(err)
		}
	})
	s := Stage{Work: t.TempDir(), Home: t.TempDir(), Model: model, bin: programs.Dir(t)}
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Minute)
	s.ctx = ctx
	t.Cleanup(stop)
	settings := "model: test/scripted\nmodel_context_window: 200000\nlocal_servers: none\nproviders:\n  test: {wire: chat, base_url: '${MODEL_URL}'}\n"
	if err := os.WriteFile(filepath.Join(s.Home, "config.yaml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

// director obeys each prompt once: that of a broken or interrupted reply is still new in the next request.
// It always allows a rewrite, since clients compact and go back.
func director() func(scripted.Request) scripted.Reply {
	var unanswered sync.Map // by thread, the number of new messages that have been heeded
	return func(request scripted.Request) scripted.Reply {
		reply := scripted.Reply{Deltas: 1, Rewrite: true}
		heeded, _ := unanswered.LoadAndDelete(request.Thread)
		skip, _ := heeded.(int)
		for _, text := range request.New[min(skip, len(request.New)):] {
			if _, inner, found := strings.Cut(text, "<reply>"); found {
				text, _, _ = strings.Cut(inner, "</reply>")
			}
			if json.Unmarshal([]byte(text), &reply) == nil {
				if reply.Break != "" || reply.Status != 0 {
					unanswered.Store(request.Thread, len(request.New))
				}
				return reply
			}
		}
		reply.Text = "Heard: " + strings.Join(request.New, "\n")
		return reply
	}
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

// Review is the instructions that make a reviewer, whose prompt holds more than them, report one finding.
const Review = `<reply>{"text":"{\"summary\":\"Hm.\",\"findings\":[{\"priority\":1,\"title\":\"Odd\",\"body\":\"\",\"file\":\"made\",\"line\":1,\"source\":\"yes\"}]}"}</reply>`

// Call is the prompt that makes the model call a tool, with arguments in JSON.
func Call(tool, arguments string) string {
	return `{"calls":[{"name":"` + tool + `","arguments":` + arguments + `}]}`
}
