//go:build integration && linux

package integration

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lintel/lintel/test/programs"
)

// TestToolchainsInTheSandbox runs each archive's comment as a script among its files, under the
// user's real home folder and caches. $SERVER is a port on the host, brokered with a credential.
func TestToolchainsInTheSandbox(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "authorized:", r.Header.Get("Authorization") == "Bearer test-0123456789")
	}))
	defer server.Close()
	port := server.URL[strings.LastIndexByte(server.URL, ':')+1:]
	tools := os.Getenv("LINTEL_TEST_TOOLS")
	archives, _ := filepath.Glob("testdata/sandbox/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no archives")
	}
	for _, path := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			work, home := t.TempDir(), t.TempDir()
			check := func(err error) {
				if t.Helper(); err != nil {
					t.Fatal(err)
				}
			}
			archive, err := txtar.ParseFile(path)
			check(err)
			files, err := txtar.FS(archive)
			check(err)
			check(os.CopyFS(work, files))
			settings := "credential_broker:\n- {host: 'http://localhost:${SERVER}', value: Bearer test-0123456789}\n- {host: 'localhost:1', value: test-0123456789}\n"
			check(os.WriteFile(filepath.Join(home, "config.yaml"), []byte(settings), 0o600))
			cmd := exec.Command(filepath.Join(programs.Dir(t), "lintel"), "sandbox", "--", "sh", "-exc", string(archive.Comment))
			cmd.Dir, cmd.Env = work, append(os.Environ(), "LINTEL_HOME="+home, "SERVER="+port,
				"PATH="+tools+"/pytest/bin:"+os.Getenv("PATH")+":"+tools+"/toolchains/bin")
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}
