//go:build linux

package main

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
)

func TestAGitDownloadIsOnRecord(t *testing.T) {
	s := newSession(t, protocol.ModeAuto)
	s.write("kit/commands/ship.md", "Ship.")
	commit := exec.Command("sh", "-c", "cd kit && git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a")
	commit.Dir = s.dir
	must(t, commit.Run())
	git, err := exec.LookPath("git")
	must(t, err)
	server := httptest.NewServer(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + s.dir, "GIT_HTTP_EXPORT_ALL=1"}})
	defer server.Close()

	root := rootCommand()
	root.SetArgs([]string{"plugin", "install", "--yes", server.URL + "/kit"})
	must(t, root.Execute())
	var record strings.Builder
	must(t, sandboxes.PrintAudit(&record, &record, os.Getenv("LINTEL_HOME"), false))
	if got := record.String(); !strings.Contains(got, "plugin download") || !strings.Contains(got, server.Listener.Addr().String()) {
		t.Errorf("the record is %q", got)
	}
}
