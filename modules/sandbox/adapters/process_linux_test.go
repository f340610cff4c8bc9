package adapters_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// children leaves an ordinary child and an orphan in a session of its own.
const children = "sleep 300 & (setsid sleep 300 &); echo hi"

func atEachLevel(t *testing.T, test func(*machine, protocol.SandboxMode)) {
	for _, level := range []protocol.SandboxMode{confined, full} {
		t.Run(string(level), func(t *testing.T) { test(newMachine(t, "").open(), level) })
	}
}

// watch returns handles on the commands' processes in the workspace and, if asked, on the helpers too.
func (m *machine) watch(atLeast int, helpers bool) (handles []unix.PollFd) {
	m.Helper()
	found := 0
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); dir == m.scope.Workspace {
			found++
			for pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link))); pid > 1 && pid != os.Getpid(); pid = parent(pid) {
				if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); !helpers && strings.HasPrefix(string(name), "lintel-") {
					break
				}
				if fd, err := unix.PidfdOpen(pid, 0); err == nil {
					m.Cleanup(func() { unix.Close(fd) })
					handles = append(handles, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
				}
			}
		}
	}
	if found < atLeast {
		m.Fatalf("%d processes are running, want at least %d", found, atLeast)
	}
	return handles
}

func parent(pid int) (parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "\nPPid:")
	_, _ = fmt.Sscan(rest, &parent)
	return parent
}

func (m *machine) ended(handles []unix.PollFd, withinMillis int) {
	m.Helper()
	for i := range handles {
		n, err := unix.Poll(handles[i:i+1], withinMillis)
		for errors.Is(err, unix.EINTR) {
			n, err = unix.Poll(handles[i:i+1], withinMillis)
		}
		if n != 1 {
			m.Errorf("a process is left (%v)", err)
		}
	}
}

func TestExitAndOutput(t *testing.T) {
	atEachLevel(t, func(m *machine, level protocol.SandboxMode) {
		for script, want := range map[string]string{
			"echo a; echo b >&2; cat; echo c; exit 7": "a\nb\nc\n7",
			"kill -TERM 0":                         "143",
			"yes | head -n 1":                      "y\n0",
			"cut -d' ' -f7 /proc/self/stat":        "0\n0", // no controlling terminal
			"sleep 300 & head -c 300000 /dev/zero": strings.Repeat("\x00", 300000) + "0",
		} {
			if out, code := m.run(level, script); out+strconv.Itoa(code) != want {
				m.Errorf("%s: exit %d, %d bytes: %.80q", script, code, len(out), out)
			}
		}
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() { m.works(level, fmt.Sprint("echo ", i), fmt.Sprint(i)) })
		}
		group.Wait()
	})
}

func TestChildrenLiveUntilClose(t *testing.T) {
	atEachLevel(t, func(m *machine, level protocol.SandboxMode) {
		m.works(level, "mkfifo go done; (cat go; head -c 300000 /dev/zero; echo spoke >done) & "+children, "hi")
		m.works(level, "echo >go; cat done", "spoke")
		handles := m.watch(2, false)
		must(m, m.box.Close())
		m.ended(handles, 0)
		if _, err := m.box.Start(m.Context(), sandbox.Command{Argv: []string{"true"}, Level: level}); err == nil {
			m.Error("a command started after Close")
		}
	})
}

func TestCancelEndsTheTree(t *testing.T) {
	atEachLevel(t, func(m *machine, level protocol.SandboxMode) {
		ctx, cancel := context.WithCancel(m.Context())
		defer cancel()
		r, w := io.Pipe()
		p, err := m.box.Start(ctx, sandbox.Command{Argv: []string{"sh", "-c", "trap '' TERM; " + children + "; wait"}, Level: level, Output: w})
		must(m, err)
		_, err = bufio.NewReader(r).ReadString('\n')
		must(m, err)
		handles := m.watch(3, false)
		cancel()
		if code, err := p.Wait(); code != 137 || err != nil {
			m.Errorf("Wait = %d, %v; want 137", code, err)
		}
		m.ended(handles, 0)
		m.works(level, "echo next", "next")
	})
}

func TestNothingOutlivesAKilledAgent(t *testing.T) {
	atEachLevel(t, func(m *machine, level protocol.SandboxMode) {
		must(m, m.box.Close())
		agent := exec.Command(os.Getenv("SELF"), "agent", string(level), children+"; wait")
		agent.Dir = m.scope.Workspace
		out, err := agent.StdoutPipe()
		must(m, err)
		must(m, agent.Start())
		_, err = bufio.NewReader(out).ReadString('\n')
		must(m, err)
		handles := m.watch(4, true)
		must(m, agent.Process.Kill())
		_ = agent.Wait()
		m.ended(handles, 10_000)
		m.outside(`test -z "$(ls -A ../tmp)"`)
	})
}

func TestAKilledHolderIsReplaced(t *testing.T) {
	m := newMachine(t, "mkdir ~/.cache").open()
	m.works(confined, children, "hi")
	handles := m.watch(2, true)
	must(t, unix.PidfdSendSignal(int(handles[len(handles)-1].Fd), unix.SIGKILL, nil, 0))
	m.ended(handles, 10_000)
	m.works(confined, "touch ~/.cache/f; echo again", "again")
}

func TestStartNamesTheCause(t *testing.T) {
	atEachLevel(t, func(m *machine, level protocol.SandboxMode) {
		for want, cmd := range map[string]sandbox.Command{
			"start absent-program: executable file not found": {Argv: []string{"absent-program"}, Level: level},
			"absent-folder: no such file":                     {Argv: []string{"true"}, Dir: "absent-folder", Level: level},
			"no program":                                      {Level: level},
			"unknown sandbox level":                           {Argv: []string{"true"}},
		} {
			if _, err := m.box.Start(m.Context(), cmd); err == nil || !strings.Contains(err.Error(), want) {
				m.Errorf("Start = %v, want %q", err, want)
			}
		}
	})
}

func TestWithoutLandlockOnlyFullAccessRuns(t *testing.T) {
	adapters.LimitLandlock(t, 0)
	m := newMachine(t, "")
	m.box = adapters.Open(m.scope)
	defer m.box.Close()
	reason := m.box.Confines()
	if reason == nil {
		t.Fatal("Confines gave no reason")
	}
	for _, level := range []protocol.SandboxMode{readOnly, confined} {
		if _, err := m.box.Start(t.Context(), sandbox.Command{Argv: []string{"touch", "f"}, Level: level}); !errors.Is(err, reason) {
			t.Errorf("Start at %s = %v, want %v", level, err, reason)
		}
	}
	m.works(full, "test ! -e f", "")
}

// The sandbox itself is a place where user namespaces are closed.
func TestWithoutUserNamespacesNothingWritesConfined(t *testing.T) {
	m := newMachine(t, "").open()
	m.works(confined, `"$SELF" agent read-only 'echo ran; touch f' | tr '\n' ' '`, "ran touch: cannot touch 'f'")
	m.fails(confined, `"$SELF" agent workspace-write 'echo ran'`, "cannot be confined on this machine: create a user namespace")
	m.works(confined, `"$SELF" agent danger-full-access 'echo ran'`, "ran")
}
