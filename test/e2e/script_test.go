//go:build linux

// Package e2e drives the built programs against the scripted model. Each test is a testscript file,
// with these commands added:
//
//	shop          copy the sample project to $WORK/shop, and go there
//	model FILE    play a YAML list of replies; its address goes into the settings and $MODEL_URL
//	told N        print what was new to the model in request N, counted from 1
//	request N     print the body of request N
//	exits N CMD   run a program, which must exit with N
//
// A reply is a scripted.Reply, in which "run: CMD" and "patch: TEXT" are short for a tool call.
// For several threads at once, see the command cast.
package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lintel/lintel/test/programs"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestMain(m *testing.M) { programs.Main(m) }

func TestScripts(t *testing.T) {
	bin, root := programs.Dir(t), programs.Root(t)
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	buildCache, moduleCache, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	groups, err := filepath.Glob("testdata/*")
	if err != nil || len(groups) == 0 {
		t.Fatal("no scripts", err)
	}
	for _, group := range groups {
		t.Run(filepath.Base(group), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir:                 group,
				RequireExplicitExec: true,
				Setup: func(env *testscript.Env) error {
					env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
					env.Setenv("HOME", filepath.Join(env.WorkDir, "user"))
					env.Setenv("LINTEL_HOME", filepath.Join(env.WorkDir, "home"))
					env.Setenv("LINTEL_LOCAL_SERVERS", "none")
					env.Setenv("GOCACHE", buildCache)
					env.Setenv("GOMODCACHE", moduleCache)
					env.Values[stage{}] = &stage{t: env.T()}
					return os.MkdirAll(env.Getenv("HOME"), 0o700)
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"shop": func(ts *testscript.TestScript, _ bool, _ []string) {
						ts.Check(os.CopyFS(ts.MkAbs("shop"), os.DirFS(filepath.Join(root, "examples", "shop"))))
						ts.Check(ts.Chdir("shop"))
					},
					"model": startModel,
					"cast":  startCast,
					"told": func(ts *testscript.TestScript, _ bool, args []string) {
						fmt.Fprintln(ts.Stdout(), strings.Join(request(ts, args).New, "\n"))
					},
					"request": func(ts *testscript.TestScript, _ bool, args []string) {
						fmt.Fprintf(ts.Stdout(), "%s\n", request(ts, args).Body)
					},
					"exits": exits,
				},
			})
		})
	}
}

// stage holds one script's newest model server.
type stage struct {
	t      testscript.T
	server scripted.Server
}

type step struct {
	scripted.Reply
	Run   string `json:"run"`
	Patch string `json:"patch"`
}

func (s step) reply() scripted.Reply {
	add := func(tool, field, value string) {
		if value != "" {
			arguments, _ := json.Marshal(map[string]string{field: value})
			s.Calls = append(s.Calls, scripted.Call{Name: tool, Arguments: arguments})
		}
	}
	add("exec_command", "cmd", s.Run)
	add("apply_patch", "input", s.Patch)
	return s.Reply
}

func startModel(ts *testscript.TestScript, _ bool, args []string) {
	var script any
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(filepath.Join(ts.Getenv("WORK"), args[0]))), &script))
	text, err := json.Marshal(script)
	ts.Check(err)
	var steps []step
	ts.Check(json.Unmarshal(text, &steps))
	var replies []scripted.Reply
	for _, s := range steps {
		replies = append(replies, s.reply())
	}
	serve(ts, args[0], scripted.Script{Replies: replies})
}

func serve(ts *testscript.TestScript, file string, script scripted.Script) {
	model, err := server.Serve(script)
	ts.Check(err)
	on := ts.Value(stage{}).(*stage)
	on.server = model
	ts.Defer(func() {
		if err := model.Close(); err != nil {
			on.t.Fatal(file+":", err)
		}
	})

	ts.Setenv("MODEL_URL", model.URL())
	home := ts.Getenv("LINTEL_HOME")
	ts.Check(os.MkdirAll(home, 0o700))
	settings := "model: test/scripted\nmodel_context_window: 200000\nproviders:\n  test: {wire: chat, base_url: '${MODEL_URL}', api_key: test-key-0123456789}\n"
	ts.Check(os.WriteFile(filepath.Join(home, "config.yaml"), []byte(settings), 0o600))
}

func request(ts *testscript.TestScript, args []string) scripted.Request {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	requests := ts.Value(stage{}).(*stage).server.Requests()
	if n < 1 || n > len(requests) {
		ts.Fatalf("the model got %d requests", len(requests))
	}
	return requests[n-1]
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		got = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}
