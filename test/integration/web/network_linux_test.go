//go:build integration

package web

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/tmux"
)

// homeWithoutModel names a port where nothing listens. It is for a network namespace of the test's own.
func homeWithoutModel(t *testing.T) string {
	home := t.TempDir()
	const config = "model: test/none\nmodel_context_window: 200000\nproviders:\n  test: {wire: chat, base_url: http://127.0.0.1:9}\n"
	must(t, os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600))
	return home
}

func TestWithoutNetwork(t *testing.T) {
	pane := tmux.Start(t, t.TempDir(), 130, 50, "LINTEL_HOME="+homeWithoutModel(t), "LINTEL_LOCAL_SERVERS=none", "PATH="+programs.Dir(t)+":"+os.Getenv("PATH"))
	pane.Enter(`unshare --user --map-current-user --keep-caps --net sh -c 'ip link set lo up && lintel && lintel web --no-open --listen 0.0.0.0'`)
	pane.Wait("test/none")
	pane.Enter("/remote lan")
	pane.Wait("This machine is on no network")
	pane.Enter("/quit")
	pane.Wait("The link opens only here")
}

func TestBeyondLoopback(t *testing.T) {
	home := homeWithoutModel(t)
	cmd := exec.CommandContext(t.Context(), "unshare", "--user", "--map-current-user", "--keep-caps", "--net", "sh", "-c",
		`ip link set lo up && ip address add 192.0.2.7/32 dev lo && exec "$0" network`, filepath.Join(programs.Root(t), "modules", "web", "page", "drive"))
	cmd.Env = append(os.Environ(), "LINTEL_HOME="+home, "LINTEL_LOCAL_SERVERS=none", "WORK="+t.TempDir(), "PATH="+programs.Dir(t)+":"+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
