package adapters_test

import (
	"bufio"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

func (m *machine) start(cmd sandbox.Command, script string) sandbox.Process {
	m.Helper()
	cmd.Argv = []string{"sh", "-ec", script}
	p, err := m.box.Start(m.Context(), cmd)
	must(m, err)
	return p
}

func (m *machine) exits(p sandbox.Process, want int) {
	m.Helper()
	if code, err := p.Wait(); code != want || err != nil {
		m.Errorf("Wait = %d, %v; want %d", code, err, want)
	}
}

func (m *machine) types(p sandbox.Process, text string) {
	m.Helper()
	_, err := p.Write([]byte(text))
	must(m, err)
}

func TestTerminal(t *testing.T) {
	atEachLevel(t, func(m *machine, level protocol.SandboxMode) {
		var out strings.Builder
		p := m.start(sandbox.Command{TTY: true, Level: level, Output: &out}, `read a </dev/tty; tty; stty size; seq 20000; echo "got $a"`)
		m.types(p, "é\n")
		m.exits(p, 0)
		if got := out.String(); !strings.Contains(got, "/dev/pts/") || !strings.Contains(got, "40 160") || !strings.HasSuffix(got, "20000\r\ngot é\r\n") {
			m.Errorf("the terminal showed %.80q, %d bytes", got, len(got))
		}
		r, w := io.Pipe()
		p = m.start(sandbox.Command{TTY: true, Level: level, Output: w}, "echo ready; exec cat")
		_, err := bufio.NewReader(r).ReadString('\n')
		must(m, err)
		r.Close()
		m.types(p, "\x03")
		m.exits(p, 130)
	})
}

func TestPipes(t *testing.T) {
	atEachLevel(t, func(m *machine, level protocol.SandboxMode) {
		var out, errs strings.Builder
		m.exits(m.start(sandbox.Command{Input: strings.NewReader(strings.Repeat("x", 1000001)), Level: level, Output: &out}, "test ! -t 0 && wc -c"), 0)
		cmd := sandbox.Command{Input: strings.NewReader("in\n"), Level: level, Output: &out, Stderr: &errs, Env: []string{"API_TOKEN=given"}}
		m.exits(m.start(cmd, "cat; echo $API_TOKEN >&2; test ! -e /dev/fd/3 -a ! -e /dev/fd/4"), 0)
		if out.String() != "1000001\nin\n" || errs.String() != "given\n" {
			m.Errorf("output %q, errors %q", &out, &errs)
		}
	})
}

// raw starts a script on a terminal that passes its input on as it is.
func (m *machine) raw(level protocol.SandboxMode, script string) sandbox.Process {
	m.Helper()
	r, w := io.Pipe()
	defer r.Close()
	p := m.start(sandbox.Command{TTY: true, Level: level, Output: w}, "stty raw -echo; echo ready; "+script)
	_, err := bufio.NewReader(r).ReadString('\n')
	must(m, err)
	return p
}

func TestTypedInputQueues(t *testing.T) {
	atEachLevel(t, func(m *machine, level protocol.SandboxMode) {
		p := m.raw(level, `test "$(head -c 1000001 | tail -c 2)" = xy`)
		m.types(p, strings.Repeat("x", 1000000))
		m.types(p, "y")
		m.exits(p, 0)
		if _, err := p.Write([]byte("late")); err == nil {
			m.Error("a program that has exited took input")
		}
		deaf := m.raw(level, "sleep 300")
		m.types(deaf, strings.Repeat("x", 9<<20))
		if _, err := deaf.Write([]byte("more")); err == nil {
			m.Error("unread input has no bound")
		}
	})
}

func TestJobs(t *testing.T) {
	atEachLevel(t, func(m *machine, level protocol.SandboxMode) {
		background, foreground := protocol.Job{ID: 2, Command: "background"}, protocol.Job{ID: 3, Command: "foreground"}
		m.exits(m.start(sandbox.Command{Job: protocol.Job{ID: 1}, Level: level}, "true | true"), 0)
		m.exits(m.start(sandbox.Command{Job: background, Level: level}, children), 0)
		handles := m.watch(2, false)
		p := m.start(sandbox.Command{Job: foreground, Level: level}, "sleep 300")
		m.start(sandbox.Command{Level: level}, "sleep 300")
		if got := m.box.Jobs(); !reflect.DeepEqual(got, []protocol.Job{background, foreground}) {
			m.Errorf("Jobs = %v", got)
		}
		must(m, m.box.Stop(2))
		m.ended(handles, 0)
		must(m, m.box.Stop(3))
		m.exits(p, 137)
		if err := m.box.Stop(1); err == nil || len(m.box.Jobs()) > 0 {
			m.Errorf("Stop of an ended job = %v, and Jobs = %v", err, m.box.Jobs())
		}
	})
}
