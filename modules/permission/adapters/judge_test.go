package adapters_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/permission/adapters"
	permission "github.com/lintel/lintel/modules/permission/contract"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratch makes a user's home with a workspace and a state folder in it.
func scratch(t testing.TB, rules string) adapters.Sources {
	user, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	t.Setenv("HOME", user)
	t.Setenv("USERPROFILE", user)
	work := filepath.Join(user, "work")
	from := adapters.Sources{Home: filepath.Join(user, "state"), Workspace: work, Project: work}
	from.Walk = func(context.Context, string, workspace.Options, func(workspace.Entry) error) error { return nil } // nothing is ignored
	for path, text := range map[string]string{filepath.Join(work, ".env"): "A=b", filepath.Join(from.Home, "rules", "user.rules"): rules} {
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return from
}

func lines(text []byte) (cases []string) {
	for line := range strings.Lines(string(text)) {
		if line[0] != '#' {
			cases = append(cases, strings.ReplaceAll(strings.TrimSpace(line), "␤", "\n"))
		}
	}
	return cases
}

func commands(t testing.TB, name string) []string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	check(t, err)
	return lines(text)
}

// pose reads a case's conditions and subject.
func pose(from *adapters.Sources, conditions, subject string) (setup protocol.Setup, action permission.Action) {
	action.Command = subject
	for condition := range strings.FieldsSeq(conditions) {
		switch condition {
		case "write":
			action = permission.Action{Writes: []string{filepath.Join(from.Workspace, subject)}}
		case "host":
			host, port, _ := net.SplitHostPort(subject)
			action = permission.Action{Host: host}
			action.Port, _ = strconv.Atoi(port)
		case "tool":
			action = permission.Action{Tool: subject}
		case "typed":
			action.Command, action.Typed = "bash -i", subject+"\r"
		case "harmless":
			action.Harmless = true
		case "beyond":
			action.Beyond = "it asks to leave"
		case "unconfined":
			action.Unconfined = "no namespaces"
		case "landlock":
			action.Unconfined, action.HoldsReaders = "no namespaces", true
		case "wide":
			setup.Cwd = filepath.Dir(from.Workspace)
		case "switched-off":
			from.Settings.Granular.SandboxApproval = new(false)
		case "read-only":
			setup.Sandbox = protocol.SandboxReadOnly
		case "full-access":
			setup.Sandbox = protocol.SandboxFullAccess
		case "never", "untrusted", "on-request":
			setup.ApprovalPolicy = protocol.ApprovalPolicy(condition)
		default:
			setup.Mode = protocol.Mode(condition)
		}
	}
	return setup, action
}

func TestDecisions(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/decisions.txtar")
	check(t, err)
	rules := map[string]string{}
	for _, file := range archive.Files {
		if name, ok := strings.CutSuffix(file.Name, ".rules"); ok {
			rules[name] = string(file.Data)
			continue
		}
		for _, text := range []string{rules[file.Name], "\ufeff" + strings.ReplaceAll(rules[file.Name], "\n", "\r\n")} {
			base := scratch(t, text)
			for _, line := range lines(file.Data) {
				cells, from := strings.Split(line+" ", " | "), base
				setup, action := pose(&from, cells[0], cells[1])
				d := adapters.Open(from).Decide(setup, action)
				got := fmt.Sprintf("%s sandbox=%s always=%t rules=%s", d.Reason, d.Sandbox, d.AlwaysAsk, d.Rules)
				if verdict := [...]string{"allow", "ask", "deny"}[d.Verdict]; verdict != cells[2] || !strings.Contains(got, strings.TrimSpace(cells[3])) {
					t.Errorf("%s\n\tgot %s: %s", line, verdict, got)
				}
			}
		}
	}
}

var edit = protocol.Setup{Mode: protocol.ModeEdit}

func TestReadOnly(t *testing.T) {
	judge := adapters.Open(scratch(t, ""))
	for name, want := range map[string]bool{"reads.txt": true, "changes.txt": false} {
		for _, command := range commands(t, name) {
			if d := judge.Decide(edit, permission.Action{Command: command}); d.ReadOnly != want || (d.Verdict == permission.Allow) != want {
				t.Errorf("%s: %s: %+v", name, command, d)
			}
		}
	}
}

func TestAYesReachesWhatWasOfferedAndNoMore(t *testing.T) {
	const always, thread = protocol.AcceptAlways, protocol.AcceptForSession
	for _, c := range []struct {
		answer                                 protocol.Decision
		conditions, asked, spared, then, still string
	}{
		{always, "edit", "cat a | go test ./a | tail", "go test ./b | head", "edit", "go run ."},
		{always, "edit", "go test", "go test", "edit beyond", "go test"},
		{always, "edit", `rm 'a "é"'`, `rm 'a "é"'`, "edit", `rm 'a "é"' b`},
		{always, "auto beyond", "docker ps", "docker ps", "auto beyond", "docker ps -a"},
		{always, "auto host", "[::1]:5432", "[::1]:5432", "auto host", "[::1]:22"},
		{always, "auto tool", "mcp__a__b", "mcp__a__b", "auto tool", "mcp__a__c"},
		{thread, "edit", "make", "make", "edit beyond", "make"},
		{thread, "auto wide", "make", "touch a", "auto wide", "git stash drop"},
		{thread, "build write", "a.go", "b.go", "build write", ".mcp.json"},
		{thread, "yolo write", ".mcp.json", "a.go", "yolo write", ".mcp.json"},
	} {
		from := scratch(t, "")
		judge := adapters.Open(from)
		setup, action := pose(&from, c.conditions, c.asked)
		before := judge.Decide(setup, action).Verdict
		check(t, judge.Remember(setup, action, c.answer))
		spared, still := judge.Decide(pose(&from, c.conditions, c.spared)), judge.Decide(pose(&from, c.then, c.still))
		lasts := adapters.Open(from).Decide(setup, action).Verdict == permission.Allow
		if before != permission.Ask || spared.Verdict != permission.Allow || still.Verdict != permission.Ask || lasts != (c.answer == always) {
			t.Errorf("%+v: before %v, spared %+v, still %+v, lasts %t", c, before, spared, still, lasts)
		}
	}
}

func TestRulesSavedAtOnceAreAllKept(t *testing.T) {
	from := scratch(t, "# no line break at the end")
	job := func(i int) permission.Action { return permission.Action{Command: fmt.Sprint("job ", i%8)} }
	var saving sync.WaitGroup
	for i := range 16 {
		saving.Go(func() {
			if err := adapters.Open(from).Remember(edit, job(i), protocol.AcceptAlways); err != nil {
				t.Error(err)
			}
		})
	}
	saving.Wait()
	for i := range 8 {
		if d := adapters.Open(from).Decide(edit, job(i)); d.Verdict != permission.Allow {
			t.Errorf("job %d: %+v", i, d)
		}
	}
}

// No text may crash the analyser, or hide a forbidden command that comes before it.
func FuzzDecide(f *testing.F) {
	for _, command := range append(commands(f, "reads.txt"), commands(f, "changes.txt")...) {
		f.Add(command)
	}
	judge := adapters.Open(scratch(f, `prefix_rule(["halt"], "forbidden")`))
	f.Fuzz(func(t *testing.T, text string) {
		if d := judge.Decide(edit, permission.Action{Command: text, Unconfined: "none"}); d.Reason == "" || d.Verdict == permission.Allow && !d.ReadOnly {
			t.Errorf("alone: %+v", d)
		}
		if d := judge.Decide(protocol.Setup{Mode: protocol.ModeYolo}, permission.Action{Command: "halt\n" + text}); d.Verdict == permission.Allow {
			t.Errorf("after a forbidden command: %+v", d)
		}
	})
}

func BenchmarkDecide(b *testing.B) {
	judge := adapters.Open(scratch(b, `prefix_rule(["git", "push"], "forbidden")`))
	for b.Loop() {
		judge.Decide(edit, permission.Action{Command: "git diff --stat && rg -n 'func main' cmd | sed -n 1,40p"})
	}
}
