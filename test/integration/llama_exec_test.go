//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// llamaTurn drives the built binary through a turn in which the model runs a command.
func llamaTurn(t *testing.T, proxy *recorder) {
	bin, home, work := t.TempDir(), t.TempDir(), t.TempDir()
	if output, err := exec.Command("go", "build", "-o", bin, "../../cmd/lintel").CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, output)
	}
	settings := fmt.Sprintf(`model: llama/smollm2
providers:
  llama:
    base_url: %s/v1
    api_key: ${LLAMA_KEY}
    extra_body: { temperature: 0, max_tokens: 200 }
`, proxy.URL)
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}

	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "lintel"), "exec", "--json", "Write the answer to a file.")
	cmd.Dir = work
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LINTEL_HOME=" + home, "LLAMA_KEY=" + llamaKey}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("lintel exec: %v\n%s%s", err, stdout, &stderr)
	}

	if answer, err := os.ReadFile(filepath.Join(work, "answer.txt")); string(answer) != "42\n" {
		t.Errorf("answer.txt holds %q (%v)", answer, err)
	}
	var finished []string
	for line := range bytes.Lines(stdout) {
		var event struct {
			Type string
			Item struct{ Type, Status string }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if strings.HasSuffix(event.Type, ".completed") {
			finished = append(finished, strings.TrimSpace(event.Type+" "+event.Item.Type+" "+event.Item.Status))
		}
	}
	if want := []string{"item.completed command_execution completed", "item.completed agent_message", "turn.completed"}; !slices.Equal(finished, want) {
		t.Errorf("got %q, want %q, in:\n%s", finished, want, stdout)
	}
	exchanges := proxy.stop()
	checkLlamaWire(t, exchanges)
	if !bytes.Contains(exchanges[0].request, []byte(`"max_tokens":200`)) {
		t.Errorf("extra_body is not in %s", exchanges[0].request)
	}
}
