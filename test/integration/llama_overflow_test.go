//go:build integration

package integration

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lintel/lintel/test/programs"
)

// The settings overstate the window, so only llama.cpp's refusal can bring on a compaction. In the first
// turn there is only an output to cut; in the second, the model writes a summary.
func TestLlamaOverflowIsRecoveredFrom(t *testing.T) {
	llama, home, work := startLlama(t), t.TempDir(), t.TempDir()
	for _, turn := range []struct {
		args     []string
		statuses []int
	}{
		{[]string{"exec"}, []int{http.StatusOK, http.StatusBadRequest, http.StatusOK}},
		{[]string{"exec", "resume", "--last"}, []int{http.StatusOK, http.StatusBadRequest, http.StatusOK, http.StatusOK}},
	} {
		proxy := startRecorder(t, llama, "seq 3000")
		provider := fmt.Sprintf("providers.llama={wire: chat, base_url: %q, api_key: %s}", proxy.URL+"/v1", llamaKey)
		cmd := exec.CommandContext(t.Context(), filepath.Join(programs.Dir(t), "lintel"),
			append(turn.args, "-c", "model=llama/smollm2", "-c", "model_context_window=100000", "-c", provider, "Count the sheep.")...)
		cmd.Dir, cmd.Env = work, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
		output, err := cmd.CombinedOutput()
		exchanges := proxy.stop()
		var statuses []int
		for _, e := range exchanges {
			statuses = append(statuses, e.status)
		}
		if err != nil || !slices.Equal(statuses, turn.statuses) || !bytes.Contains(exchanges[len(exchanges)-1].request, []byte("Count the sheep.")) {
			t.Fatalf("%v: %v, with statuses %v:\n%s", turn.args, err, statuses, output)
		}
	}
}
