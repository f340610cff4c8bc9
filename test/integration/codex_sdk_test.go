//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/programs"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestCodexTypeScriptSDK(t *testing.T) {
	model, err := server.Start(
		scripted.Reply{Calls: []scripted.Call{
			{Name: "update_plan", Arguments: json.RawMessage(`{"plan":[{"step":"Make it","status":"in_progress"}]}`)},
			{Name: "apply_patch", Arguments: json.RawMessage(`{"input":"*** Begin Patch\n*** Add File: made\n+yes\n*** End Patch"}`)},
			{Name: "exec_command", Arguments: json.RawMessage(`{"cmd":"cat made"}`)},
		}},
		scripted.Reply{Text: "Made."},
		scripted.Reply{Text: `{"made":true}`},
		scripted.Reply{Status: 400, Body: `{"error":{"message":"too rude"}}`},
	)
	if err != nil {
		t.Fatal(err)
	}
	work := t.TempDir()
	picture := filepath.Join(work, "picture.png")
	var encoded bytes.Buffer
	if err := errors.Join(png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 8, 8))), os.WriteFile(picture, encoded.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}

	sdk := filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "codex", "node_modules", "@openai", "codex-sdk", "dist", "index.js")
	cmd := exec.Command("node", "testdata/codex_sdk.mjs", filepath.Join(programs.Dir(t), "lintel"), sdk, model.URL(), work, picture)
	cmd.Env = append(os.Environ(), "LINTEL_HOME="+t.TempDir())
	out, err := cmd.CombinedOutput()
	if err := errors.Join(err, model.Close()); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	want := `thread.started turn.started item.started todo_list
		item.started file_change in_progress item.completed file_change completed
		item.started command_execution in_progress item.completed command_execution completed
		item.completed agent_message item.completed todo_list turn.completed
		made: true counted: true failed: true`
	if !slices.Equal(strings.Fields(string(out)), strings.Fields(want)) {
		t.Errorf("the SDK saw:\n%s", out)
	}
	first := model.Requests()[0]
	if first.Header.Get("Authorization") != "Bearer sdk-key-0123456789" || !bytes.Contains(first.Body, []byte("data:image/png")) || !bytes.Contains(first.Body, []byte(`"effort":"low"`)) {
		t.Errorf("the model got %v\n%s", first.Header, first.Body)
	}
}
