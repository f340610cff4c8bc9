//go:build linux

package acp

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/lintel/lintel/test/puppet"
)

func TestFlagsHoldForALoadedSession(t *testing.T) {
	for _, flags := range [][]string{{"--sandbox", "read-only"}, {"-c", "sandbox_mode=read-only"}} {
		first := newSession(t, "--mode", "auto")
		first.prompt("Hello.", "end_turn")
		first.hangUp()
		e := startEditor(t, first.Stage, object{}, flags...)
		e.session = first.session
		e.must("session/load", object{"sessionId": e.session, "cwd": e.Work, "mcpServers": []object{}})
		if e.prompt(run("touch made"), "end_turn"); e.exists("made") {
			t.Errorf("a command wrote in spite of %s", flags)
		}
	}
}

func TestALoadedSessionHasOnlyTheFoldersThatTheEditorNames(t *testing.T) {
	e, added := newSession(t, "--mode", "auto"), t.TempDir()
	for i, folders := range [][]string{{added}, {}} {
		file := filepath.Join(added, fmt.Sprint(i))
		e.must("session/resume", object{"sessionId": e.session, "cwd": e.Work, "mcpServers": []object{}, "additionalDirectories": folders})
		e.choose("decline")
		e.prompt(puppet.Call("write_file", fmt.Sprintf(`{"path":%q,"content":"x"}`, file)), "end_turn")
		if _, err := os.Stat(file); (err == nil) != (len(folders) > 0) {
			t.Errorf("with the folders %q: %v", folders, err)
		}
	}
}

func TestAWorktreeKeepsTheFolderAsItIs(t *testing.T) {
	stage := puppet.Start(t)
	if out, err := stage.Command("sh", "-c", "git init -q && git -c user.name=a -c user.email=a@b commit -qm a --allow-empty").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	e := startEditor(t, stage, object{}, "--worktree")
	e.open()
	e.prompt(puppet.Call("write_file", `{"path":"made","content":"x"}`), "end_turn")
	if e.shows("tool_call_update completed"); e.exists("made") {
		t.Error("the file was made in the editor's folder")
	}
}
