//go:build integration

package integration

import (
	"errors"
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

// servedHome makes a state folder whose model plays the replies, and a working folder.
func servedHome(t *testing.T, replies ...scripted.Reply) (home, work string) {
	t.Helper()
	model, err := server.Start(replies...)
	if err != nil {
		t.Fatal(err)
	}
	if home, err = os.MkdirTemp("", "l"); err != nil { // a socket's path must be short
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(model.Close(), os.RemoveAll(home)); err != nil {
			t.Error(err)
		}
	})
	config := fmt.Sprintf("model: test/scripted\nmodel_context_window: 200000\nproviders:\n  test: {wire: chat, base_url: %q}\n", model.URL())
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LINTEL_HOME", home)
	return home, t.TempDir()
}

func callsTool(name, arguments string) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{{Name: name, Arguments: []byte(arguments)}}}
}

func TestCodexPythonSDK(t *testing.T) {
	_, work := servedHome(t,
		callsTool("exec_command", `{"cmd":"touch made"}`), scripted.Reply{Text: "Made."},
		scripted.Reply{Text: "Once more."},
		callsTool("exec_command", `{"cmd":"touch unreviewed","sandbox_permissions":"require_escalated","justification":"Just so."}`), scripted.Reply{Text: "Refused."},
	)
	python := filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "codex-python", "bin", "python")
	out, err := exec.CommandContext(t.Context(), python, "testdata/codex_python_sdk.py", filepath.Join(programs.Dir(t), "lintel"), work).CombinedOutput()
	want := "item/commandExecution/requestApproval touch made\ncompleted\nOnce more. 2 True\n['Making']\n2\nRefused.\n"
	if err != nil || string(out) != want {
		t.Errorf("%v: the SDK saw:\n%s", err, out)
	}
	if files, _ := os.ReadDir(work); len(files) != 1 || files[0].Name() != "made" {
		t.Errorf("the commands made %v", files)
	}
}

func TestGoExample(t *testing.T) {
	_, work := servedHome(t, callsTool("exec_command", `{"cmd":"touch made"}`), scripted.Reply{Text: "Made."}, scripted.Reply{Text: `{"done":true,"summary":"One file."}`})
	example := filepath.Join(t.TempDir(), "example")
	build := exec.Command("go", "build", "-o", example, ".")
	build.Dir = filepath.Join(programs.Root(t), "examples", "client")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), example, "Make it.")
	cmd.Dir, cmd.Stdin = work, strings.NewReader("y\n")
	cmd.Env = append(os.Environ(), "LINTEL_MODE=build", "PATH="+programs.Dir(t)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	_, missing := os.Stat(filepath.Join(work, "made"))
	if err := errors.Join(err, missing); err != nil || !strings.HasSuffix(string(out), "Allow \"touch made\"? [y/N]\nlintel: \"Made.\"\ndone: true, summary: \"One file.\"\n") {
		t.Errorf("%v\n%s", err, out)
	}
}
