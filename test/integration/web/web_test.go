//go:build integration && unix

// Package web drives the page in headless Chromium, with the scripts in modules/web/page/test.
package web

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/tmux"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestMain(m *testing.M) { programs.Main(m) }

const settings = `model: test/scripted
model_context_window: 200000
providers:
  test: {wire: chat, base_url: %q, models: {scripted: {price: {input: 3, output: 15}}}}
`

// shop is a terminal in a copy of the sample project, and a browser's screen size.
type shop struct {
	*tmux.Pane
	t          *testing.T
	work, size string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load[T any](t *testing.T, name string) (value T) {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	must(t, json.Unmarshal(data, &value))
	return value
}

func atBothSizes(t *testing.T, script func() scripted.Script, test func(*testing.T, shop)) {
	for _, size := range []string{"desktop", "phone"} {
		t.Run(size, func(t *testing.T) {
			model, err := server.Serve(script())
			must(t, err)
			t.Cleanup(func() { must(t, model.Close()) })
			home, work := t.TempDir(), filepath.Join(t.TempDir(), "shop")
			must(t, os.CopyFS(work, os.DirFS(filepath.Join(programs.Root(t), "examples", "shop"))))
			must(t, os.WriteFile(filepath.Join(work, "release-check.sh"), []byte("echo signature ok\necho release check passed\n"), 0o600))
			must(t, os.WriteFile(filepath.Join(home, "config.yaml"), fmt.Appendf(nil, settings, model.URL()), 0o600))
			pane := tmux.Start(t, work, 130, 50, "LINTEL_HOME="+home, "LINTEL_LOCAL_SERVERS=none", "PATH="+programs.Dir(t)+":"+os.Getenv("PATH"))
			test(t, shop{pane, t, work, size})
		})
	}
}

// link waits for the terminal to show one.
func (s shop) link() string {
	s.Wait("token=")
	return regexp.MustCompile(`http://127\.0\.0\.1:\S+`).FindString(s.All())
}

func (s shop) browse(script string, env ...string) {
	cmd := exec.CommandContext(s.t.Context(), filepath.Join(programs.Root(s.t), "modules", "web", "page", "drive"), script)
	cmd.Env = append(append(os.Environ(), env...), "SIZE="+s.size, "WORK="+s.work, "TMUX_SOCKET="+s.Show("#{socket_path}"))
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%v\n%s", err, out)
	}
}

// web runs a script against `lintel web`, and then stops that as a user does. TICKET is the link for the user's browser.
func (s shop) web(script string, env ...string) {
	browser := filepath.Join(s.t.TempDir(), "browser")
	must(s.t, os.WriteFile(browser, []byte("#!/bin/sh\nprintf %s \"$1\" >\"$0.part\" && mv \"$0.part\" \"$0.link\"\n"), 0o700))
	s.Enter("BROWSER=" + browser + " lintel web; echo left with $?")
	var ticket []byte
	s.Until("link for the browser", func() bool {
		s.Wait("token=")
		ticket, _ = os.ReadFile(browser + ".link")
		return ticket != nil
	})
	s.browse(script, append(env, "LINK="+s.link(), "TICKET="+string(ticket))...)
	s.Keys("C-c")
	s.Wait("left with 0")
}

func TestBesideTheTUI(t *testing.T) {
	script := func() scripted.Script { return scripted.Script{Replies: load[[]scripted.Reply](t, "beside.json")} }
	atBothSizes(t, script, func(_ *testing.T, s shop) {
		s.Enter("lintel")
		s.Wait("test/scripted")
		s.Enter("/remote")
		link := s.link()
		s.Enter("Add a discount to orders, and run the release check")
		s.Wait("signing key")
		s.browse("beside", "LINK="+link)
		s.Enter("/quit")
		s.Wait("lintel resume")
	})
}

func TestAlone(t *testing.T) {
	replies := load[map[string]scripted.Reply](t, "alone.json")
	script := func() scripted.Script {
		var finished atomic.Int32
		return scripted.Script{Answer: func(request scripted.Request) scripted.Reply {
			news := strings.Join(request.New, "\n")
			if finished.Add(int32(strings.Count(news, "My half is finished"))) >= 2 {
				return scripted.Reply{Text: "Both are finished."}
			}
			if !strings.Contains(news, "My half is finished") {
				for cue, reply := range replies {
					if strings.Contains(news, cue) {
						return reply
					}
				}
			}
			return scripted.Reply{Calls: replies["Split the work"].Calls[2:]}
		}}
	}
	atBothSizes(t, script, func(t *testing.T, s shop) {
		s.web("alone")
		for file, want := range map[string]bool{"left": true, "right": true, "billing/adapters/store.go": false} {
			if _, err := os.Stat(filepath.Join(s.work, file)); (err == nil) != want {
				t.Errorf("%s should exist: %v; got %v", file, want, err)
			}
		}
	})
}

func TestLongThread(t *testing.T) {
	const turns, calls = 12, 250
	search := func(turn, calls int) (reply scripted.Reply) {
		for call := range calls {
			reply.Calls = append(reply.Calls, scripted.Call{Name: "glob", Arguments: fmt.Appendf(nil, `{"pattern":"*%d-%d"}`, turn, call)})
		}
		return reply
	}
	script := func() (script scripted.Script) {
		for turn := 1; turn <= turns; turn++ {
			script.Replies = append(script.Replies, search(turn, 9), scripted.Reply{Text: strings.Repeat("A paragraph.\n\n", turn) + fmt.Sprintf("Finished Task %d.", turn)})
		}
		long := search(0, calls)
		long.Rewrite = true // it follows an undo
		script.Replies = append(script.Replies, long, scripted.Reply{Text: "Still at it.", Break: scripted.Stall})
		return script
	}
	atBothSizes(t, script, func(_ *testing.T, s shop) { s.web("long", fmt.Sprint("TURNS=", turns), fmt.Sprint("CALLS=", calls)) })
}
