//go:build integration && linux

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lintel/lintel/test/programs"
)

// TestOllama has Ollama on its usual port, in a network namespace that has only loopback.
func TestOllama(t *testing.T) {
	script, err := os.ReadFile("testdata/ollama.sh")
	if err != nil {
		t.Fatal(err)
	}
	tools := os.Getenv("LINTEL_TEST_TOOLS")
	cmd := exec.CommandContext(t.Context(), "unshare", "--user", "--map-current-user", "--keep-caps", "--net",
		"--pid", "--kill-child", "--mount-proc", "sh", "-euxc", string(script))
	cmd.Dir = t.TempDir()
	cmd.Env = []string{
		"PATH=" + programs.Dir(t) + ":" + filepath.Join(tools, "ollama", "bin") + ":" + os.Getenv("PATH"),
		"HOME=" + t.TempDir(), "GGUF=" + filepath.Join(tools, "smollm2.gguf"),
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
