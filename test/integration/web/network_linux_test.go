//go:build integration

package web

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lintel/lintel/test/programs"
)

func TestBeyondLoopback(t *testing.T) {
	home := t.TempDir()
	// Nothing listens there, and the turn's failure is all that the script needs.
	const config = "model: test/none\nmodel_context_window: 200000\nproviders:\n  test: {wire: chat, base_url: http://127.0.0.1:9}\n"
	must(t, os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600))
	cmd := exec.CommandContext(t.Context(), "unshare", "--user", "--map-current-user", "--keep-caps", "--net", "sh", "-c",
		`ip link set lo up && ip address add 192.0.2.7/32 dev lo && exec "$0" network`, filepath.Join(programs.Root(t), "modules", "web", "page", "drive"))
	cmd.Env = append(os.Environ(), "LINTEL_HOME="+home, "LINTEL_LOCAL_SERVERS=none", "WORK="+t.TempDir(), "PATH="+programs.Dir(t)+":"+os.Getenv("PATH"))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
