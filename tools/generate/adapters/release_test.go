package adapters

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, root, path, text string) {
	t.Helper()
	path = filepath.Join(root, path)
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestTheNewestReleaseIsTheOneToKeep(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	root := t.TempDir()
	git := func(args ...string) {
		if _, err := output(root, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.test"}, args...)...); err != nil {
			t.Fatal(err)
		}
	}
	commit := func(field, tag string) {
		write(t, root, schemaFolder+"protocol.json", `{"properties":{"`+field+`":{}}}`)
		git("add", ".")
		git("commit", "-m", "Change")
		git("tag", tag)
	}
	says := func(want string) {
		t.Helper()
		var report strings.Builder
		if err := CheckCompatible(root, &report); err != nil {
			report.WriteString("failed: " + err.Error())
		}
		if !strings.HasPrefix(report.String(), want) {
			t.Errorf("it said %q, want %q", &report, want)
		}
	}
	write(t, root, "go.mod", "module example.test/m\n")
	git("init")
	commit("a", "nightly")
	says("Nothing is released yet")
	commit("b", "v0.9.0")
	commit("c", "v0.10.0")
	says("No schema breaks v0.10.0")
	commit("d", "v0.11.0-rc.1")
	says("failed: these changes break v0.10.0:\ncontracts/schema/protocol.json: removed field c")
}
