package tools_test

import (
	"context"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
	builtin "github.com/lintel/lintel/modules/tools/adapters"
)

func TestOutput(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, nil)
	b.gives("exec_command", args{"cmd": `seq 600000 | tr '\n' '\r'; printf '\n\033[31mdone\033[0m\n'; exit 3`}, "^Exit code 3\n600000\ndone\n$")
	b.gives("exec_command", args{"cmd": "cat /bin/sh"}, `^Exit code 0\n\[\d+ bytes of binary output\]\n$`)
	b.gives("exec_command", args{"cmd": "cat /bin/sh; git init -q"}, `binary output\]\n+\[sandbox\] .*\.git/config`)
	b.gives("exec_command", args{"cmd": "cat; echo no input"}, "no input")
	b.gives("exec_command", args{"cmd": "pwd", "workdir": "absent"}, "absent: no such file")

	long := b.gives("exec_command", args{"cmd": `echo first; yes 😀😀😀 | head -n 30000 | tr -d '\n'; seq 9000; echo last`}, "(?s)^Exit code 0\nfirst\n😀.*left out.*\nlast\n$").Text
	if len(long) > 40_000 || !utf8.ValidString(long) || strings.Count(long, "left out") != 1 {
		t.Errorf("%d bytes, or a broken character", len(long))
	}
	saved := regexp.MustCompile(`is in (\S+)`).FindStringSubmatch(long)[1]
	b.gives("exec_command", args{"cmd": "grep -c '' " + saved}, "\n9002\n")
	b.gives("read_file", args{"path": saved, "offset": 501, "limit": 1}, "^500\n")

	deltas := len(seen[protocol.OutputDelta](b))
	endless := b.gives("exec_command", args{"cmd": "yes " + strings.Repeat("y", 80), "timeout_ms": 500}, "^Stopped part-way: it reached its time limit").Text
	info, err := os.Stat(regexp.MustCompile(` in (\S+)`).FindStringSubmatch(endless)[1])
	b.must(err)
	if deltas = len(seen[protocol.OutputDelta](b)) - deltas; len(endless) > 40_000 || info.Size() > 8<<20 || deltas == 0 || deltas > 100 {
		t.Errorf("%d bytes, %d saved, %d deltas", len(endless), info.Size(), deltas)
	}
}

func TestGitWaitsForNobody(t *testing.T) {
	t.Parallel()
	for _, tty := range []bool{false, true} {
		b := newBench(t, protocol.Model{}, map[string]string{"long": strings.Repeat("line\n", 500)})
		const script = `git init -q; git add long; git="git -c user.name=a -c user.email=a@b.test"; $git commit; $git commit -qm first; git log -p`
		b.gives("exec_command", args{"cmd": script, "tty": tty, "yield_time_ms": 20000}, `(?s)^Exit code 0.*first.*(\+line\n){500}`)
	}
}

func TestSmallWindow(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{ContextWindow: 8000}, nil)
	if text := b.gives("exec_command", args{"cmd": "seq 5000"}, "left out").Text; len(text) > 4000 {
		t.Errorf("%d bytes", len(text))
	}
}

func TestSecretsInOutput(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, map[string]string{"notes": "key " + providerKey + "\n"})
	text := b.gives("exec_command", args{"cmd": "for i in 1 2 3; do dd if=notes bs=1 status=none; seq 9000; done"}, "left out").Text
	saved, err := os.ReadFile(regexp.MustCompile(`is in (\S+)`).FindStringSubmatch(text)[1])
	b.must(err)
	text += string(saved) + b.gives("read_file", args{"path": "notes"}, "^key ").Text + b.gives("grep", args{"pattern": "key"}, "^notes:1:key ").Text
	b.gives("write_file", args{"path": "notes", "content": "x", "overwrite": true}, "holds a secret")
	b.gives("edit_file", args{"path": "notes", "old_string": "key", "new_string": "the key"}, "Success")
	events, _ := json.Marshal(seen[protocol.EventBody](b))
	if text += string(events); strings.Contains(text, providerKey[8:16]) {
		t.Error("the key got out")
	}
}

func TestTheEndOfAJobIsToldOnce(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, nil)
	b.gives("exec_command", args{"cmd": "mkfifo gate"}, "^Exit code 0")
	b.gives("exec_command", args{"cmd": "cat gate; exit 4", "yield_time_ms": 1}, "^Still running with session ID 2")
	if item := seen[protocol.ItemCompleted](b)[1].Item.Body.(protocol.CommandExecution); item.JobID != 2 || item.ExitCode != nil || item.Status != protocol.Completed {
		t.Errorf("the item is %+v", item)
	}
	b.gives("write_stdin", args{"session_id": 2, "chars": "x"}, "start it with tty")
	b.gives("exec_command", args{"cmd": "echo through > gate"}, "^Exit code 0")
	if changes := await[protocol.JobsChanged](b, 2); len(changes[0].Jobs) != 1 || len(changes[1].Jobs) != 0 {
		t.Errorf("the jobs went %v", changes)
	}
	b.gives("write_stdin", args{"session_id": 2}, "^Nothing new")
	b.gives("write_stdin", args{"session_id": 9}, "no session 9")

	b.gives("exec_command", args{"cmd": `read -p 'name: ' a; echo "hello $a"`, "tty": true, "yield_time_ms": 1}, "session ID 4")
	b.level = protocol.SandboxReadOnly
	b.gives("write_stdin", args{"session_id": 4, "chars": "you\n"}, "present mode does not allow")
	b.level = protocol.SandboxWorkspaceWrite
	b.gives("write_stdin", args{"session_id": 4, "chars": "you\n", "yield_time_ms": 20000}, "(?s)^Exit code 0.*hello you\n$")
	await[protocol.JobsChanged](b, 4)
	if notices := seen[protocol.Notice](b); len(notices) != 1 || notices[0].Text != "Session 2 (cat gate; exit 4) has ended. Exit code 4\nthrough\n" {
		t.Errorf("the notices are %q", notices)
	}
}

func TestWhatAShellLeavesRunning(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, nil)
	b.gives("exec_command", args{"cmd": "sleep 300 & echo hi"}, "^Exit code 0; .* session ID 1.*\nhi\n$")
	b.gives("exec_command", args{"cmd": "setsid sleep 300 & echo hi"}, "session ID 2")
	b.gives("write_stdin", args{"session_id": 1, "stop": true}, "^Stopped")
	var jobs protocol.Page[protocol.Job]
	b.must(b.handlers[0].Perform(t.Context(), protocol.ThreadRef{}, &jobs))
	if told := builtin.DescribeJobs(b.box); len(jobs.Data) != 1 || !strings.HasPrefix(jobs.Data[0].Output, "hi\n\n[The shell has exited.") ||
		!strings.HasSuffix(told, ":\n- session 2: setsid sleep 300 & echo hi") {
		t.Errorf("the jobs are %v, told as %q", jobs, told)
	}
	b.must(b.handlers[1].Perform(t.Context(), protocol.JobStopParams{JobID: 2}, &protocol.Empty{}))
	await[protocol.JobsChanged](b, 4)
	if notices := seen[protocol.Notice](b); len(notices) != 1 || notices[0].Text != "Session 2 (setsid sleep 300 & echo hi) has no process left: the user stopped it." {
		t.Errorf("the notices are %q", notices)
	}
}

func TestTheUserReadsAndStopsAJob(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, map[string]string{"key": providerKey + "\n"})
	b.gives("exec_command", args{"cmd": "seq 50000; cat key; echo ready; sleep 300", "yield_time_ms": 1}, "^Still running with session ID 1")
	output := ""
	for !strings.HasSuffix(output, "\nready\n") {
		b.gives("write_stdin", args{"session_id": 1, "yield_time_ms": 10}, "^Still running")
		var jobs protocol.Page[protocol.Job]
		b.must(b.handlers[0].Perform(t.Context(), protocol.ThreadRef{}, &jobs))
		output = jobs.Data[0].Output
	}
	if len(output) > 17<<10 || !strings.Contains(output, "\n49999\n50000\n") || strings.Contains(output, providerKey) {
		t.Errorf("the output is %q", output)
	}
	b.must(b.handlers[1].Perform(t.Context(), protocol.JobStopParams{JobID: 1}, &protocol.Empty{}))
	if told := await[protocol.Notice](b, 1)[0].Text; !strings.Contains(told, "has ended. Stopped part-way: the user stopped it\n") {
		t.Errorf("the model is told %q", told)
	}
}

func TestInterruptEndsTheTree(t *testing.T) {
	t.Parallel()
	b := newBench(t, protocol.Model{}, nil)
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		await[protocol.OutputDelta](b, 1)
		interrupt()
	}()
	result := b.call(ctx, "exec_command", args{"cmd": "setsid sleep 300 & echo started; sleep 300"})
	if !result.Failed || !strings.HasPrefix(result.Text, "Stopped part-way") || !strings.Contains(result.Text, "started") || len(b.box.Jobs()) > 0 {
		t.Errorf("%+v, with jobs %v", result, b.box.Jobs())
	}
}
