package adapters_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

const (
	readOnly = protocol.SandboxReadOnly
	confined = protocol.SandboxWorkspaceWrite
	full     = protocol.SandboxFullAccess
)

func TestMain(m *testing.M) {
	adapters.Reenter()
	if len(os.Args) == 4 && !strings.HasPrefix(os.Args[1], "-") {
		if err := play(os.Args[1], os.Args[2], os.Args[3]); err != nil {
			fmt.Println(err)
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}
	os.Exit(m.Run())
}

// play makes the test binary, which scripts know as $SELF, a client, a server or an agent.
func play(role, kind, subject string) error {
	switch role {
	case "dial":
		conn, err := net.Dial(kind, subject)
		if err == nil {
			_, err = io.Copy(os.Stdout, conn)
		}
		return err
	case "fetch":
		return fetch(kind, subject)
	case "read":
		_, err := os.ReadFile(subject)
		return err
	case "grow":
		for held := [][]byte{}; len(held) < 1000; {
			held = append(held, bytes.Repeat([]byte{1}, 1<<20))
		}
		return nil
	case "serve":
		listener, err := net.Listen(kind, subject)
		if err != nil {
			return err
		}
		fmt.Println("ready")
		return greet(listener)
	default:
		dir, _ := os.Getwd()
		p, err := adapters.Open(sandbox.Scope{Workspace: dir}).Start(context.Background(),
			sandbox.Command{Argv: []string{"sh", "-c", subject}, Level: protocol.SandboxMode(kind), Output: os.Stdout})
		if err == nil {
			_, err = p.Wait()
		}
		return err
	}
}

func greet(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		fmt.Fprint(conn, "hello")
		conn.Close()
	}
}

// machine is a scratch user's home, with a workspace and a temporary folder beside it.
type machine struct {
	testing.TB
	root  string
	scope sandbox.Scope
	box   sandbox.Box
	world world
}

// newMachine runs setup in the workspace, outside the sandbox.
func newMachine(t testing.TB, setup string) *machine {
	root, err := os.MkdirTemp("", "box") // t.TempDir is too long for a socket's path
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(root)) })
	root, err = filepath.EvalSymlinks(root)
	must(t, err)
	self, err := os.Executable()
	must(t, err)
	for _, dir := range []string{"home", "work", "tmp"} {
		must(t, os.Mkdir(filepath.Join(root, dir), 0o755))
	}
	for name, value := range map[string]string{
		"HOME": root + "/home", "TMPDIR": root + "/tmp", "SELF": self, "LC_ALL": "C", "GIT_CONFIG_NOSYSTEM": "1",
		"XDG_CACHE_HOME": "", "XDG_CONFIG_HOME": "", "GOCACHE": "", "CARGO_HOME": "", "npm_config_cache": "", "SSL_CERT_FILE": "", "SSL_CERT_DIR": "",
	} {
		t.Setenv(name, value)
	}
	m := &machine{TB: t, root: root, scope: sandbox.Scope{Workspace: root + "/work", Home: root + "/home/.lintel"}}
	m.outside(`printf '[user]\nname=Test\nemail=test@example.com\n' >~/.gitconfig; ` + setup)
	return m
}

func (m *machine) open() *machine {
	box := adapters.Open(m.scope)
	adapters.Connect(box, m.world.resolve, m.world.dial, m.world.relay, m.world.roots)
	m.box = box
	m.Cleanup(func() { must(m, box.Close()) })
	if err := box.Confines(); err != nil && os.Getenv("CI")+os.Getenv("SANDBOXED_BY") == "" {
		m.Skip(err)
	}
	return m
}

func (m *machine) outside(script string) {
	m.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = m.root + "/work"
	if out, err := cmd.CombinedOutput(); err != nil {
		m.Fatalf("outside: %s: %v\n%s", script, err, out)
	}
}

func (m *machine) run(level protocol.SandboxMode, script string) (string, int) {
	m.Helper()
	var out strings.Builder
	p, err := m.box.Start(m.Context(), sandbox.Command{Argv: []string{"sh", "-ec", script}, Level: level, Output: &out})
	must(m, err)
	code, err := p.Wait()
	must(m, err)
	return out.String(), code
}

func (m *machine) works(level protocol.SandboxMode, script, want string) {
	m.Helper()
	if out, code := m.run(level, script); code != 0 || !strings.Contains(out, want) {
		m.Errorf("%s: exit %d, %q; want success with %q", script, code, out, want)
	}
}

func (m *machine) fails(level protocol.SandboxMode, script, want string) {
	m.Helper()
	if out, code := m.run(level, script); code == 0 || !strings.Contains(out, want) {
		m.Errorf("%s: exit %d, %q; want failure with %q", script, code, out, want)
	}
}

func (m *machine) reaches(want sandbox.Access, paths ...string) {
	m.Helper()
	for _, path := range paths {
		if got := m.box.Reach(filepath.Join(m.root, path)); got != want {
			m.Errorf("Reach(%s) = %d, want %d", path, got, want)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Root repeats the suite as an ordinary user, but for the test that needs root's warm Go cache.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the suite is already running as one")
	}
	m := newMachine(t, `cp "$SELF" suite; chmod 755 .. suite; chmod 1777 ../tmp`).open()
	cmd := exec.Command(m.scope.Workspace+"/suite", "-test.skip=TestGoTest")
	cmd.Dir, cmd.Env = m.scope.Workspace, append(os.Environ(), "CI=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
