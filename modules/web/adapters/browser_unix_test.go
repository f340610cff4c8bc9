//go:build unix

package adapters_test

import (
	"io"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	web "github.com/lintel/lintel/modules/web/contract"
)

func TestTheBrowsersLinkWorksOnce(t *testing.T) {
	browser := filepath.Join(t.TempDir(), "browser")
	must(t, os.WriteFile(browser, []byte("#!/bin/sh\nprintf %s \"$1\" >\"$0.link\"\n"), 0o700))
	must(t, syscall.Mkfifo(browser+".link", 0o600))
	t.Setenv("BROWSER", browser)
	o := open(t, web.Options{}, t.TempDir())
	o.Browse(io.Discard)
	given, err := os.ReadFile(browser + ".link")
	must(t, err)
	link, err := url.Parse(string(given))
	must(t, err)

	ticket := "Bearer " + link.Query().Get("ticket")
	socket := o.ask(t, "GET /rpc", "Authorization", ticket)
	first, second := o.ask(t, "POST /session", "Authorization", ticket), o.ask(t, "POST /session", "Authorization", ticket)
	if socket.status != 401 || first.body != o.secret || second.status != 401 {
		t.Error(link, socket.status, first.body, second.status)
	}
}
