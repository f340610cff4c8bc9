//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/programs"
)

// runOnLlama runs the built binary in the folder work, with its state in home.
func runOnLlama(t *testing.T, home, work string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), filepath.Join(programs.Dir(t), "lintel"), args...)
	path := filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "bin") + string(filepath.ListSeparator) + os.Getenv("PATH")
	cmd.Dir, cmd.Env = work, []string{"PATH=" + path, "HOME=" + t.TempDir(), "LINTEL_HOME=" + home, "LINTEL_LOCAL_SERVERS=none", "LLAMA_KEY=" + llamaKey}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("lintel %s: %v\n%s%s", args[0], err, stdout, &stderr)
	}
	return stdout
}

// llamaExec runs a turn, and returns what it finished.
func llamaExec(t *testing.T, wire, work string, proxy *recorder) (finished []string) {
	home := t.TempDir()
	settings := fmt.Sprintf(`model: llama/smollm2
providers:
  llama:
    wire: %s
    base_url: %s/v1
    api_key: ${LLAMA_KEY}
    extra_body: { temperature: 0, max_tokens: 60 }
`, wire, proxy.URL)
	if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(runOnLlama(t, home, work, "exec", "--json", "Write the answer to a file.")) {
		var event struct {
			Type string
			Item struct{ Type, Status string }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if strings.HasSuffix(event.Type, ".completed") && event.Item.Type != "error" { // the model may ramble into its limit
			finished = append(finished, strings.TrimSpace(event.Type+" "+event.Item.Type+" "+event.Item.Status))
		}
	}
	return finished
}

// llamaTurn drives the built binary through a turn in which the model runs a command.
func llamaTurn(t *testing.T, wire string, proxy *recorder) {
	work := t.TempDir()
	finished := llamaExec(t, wire, work, proxy)
	if answer, err := os.ReadFile(filepath.Join(work, "answer.txt")); string(answer) != "42\n" {
		t.Errorf("answer.txt holds %q (%v)", answer, err)
	}
	if want := []string{"item.completed command_execution completed", "item.completed agent_message", "turn.completed"}; !slices.Equal(finished, want) {
		t.Errorf("got %q, want %q", finished, want)
	}
	exchanges := proxy.stop()
	if t.Failed() {
		t.Log(&exchanges[len(exchanges)-1].stream)
	}
	if wire == "chat" {
		checkLlamaWire(t, exchanges)
	}
	result := map[string]string{"chat": "tool_call_id", "responses": "function_call_output", "messages": "tool_result"}[wire]
	if len(exchanges) != 2 || exchanges[1].status != http.StatusOK || !bytes.Contains(exchanges[1].request, []byte(result)) {
		t.Errorf("want 2 requests, the second with a %s; the last of %d is %s", result, len(exchanges), exchanges[len(exchanges)-1].request)
	}
}

func llamaStart(t *testing.T) {
	home, work := t.TempDir(), t.TempDir()
	started := string(runOnLlama(t, home, work, "models", "start", filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "smollm2.gguf")))
	var window, pid int
	if _, err := fmt.Sscanf(started, "llamacpp/smollm2 is ready, with a window of %d tokens. Its server is process %d.", &window, &pid); err != nil {
		t.Fatalf("%s: %v", started, err)
	}
	if server, err := os.FindProcess(pid); err == nil {
		defer func() { _ = server.Kill() }()
	}
	if listed := runOnLlama(t, home, work, "models"); window > 32768 || !bytes.Contains(listed, fmt.Appendf(nil, "* llamacpp/smollm2  %d", window)) {
		t.Errorf("%s%s", started, listed)
	}
}
