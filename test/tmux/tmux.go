// Package tmux drives a terminal for tests and benchmarks, on a tmux server of its own.
package tmux

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const patience = 30 * time.Second

// Pane is the only pane of a server that ends with the test.
type Pane struct {
	t      testing.TB
	socket string
	env    []string
}

// Start runs a shell with the prompt "$ " in dir. env adds to the environment.
func Start(t testing.TB, dir string, width, height int, env ...string) *Pane {
	t.Helper()
	// A socket's path must be short.
	folder, err := os.MkdirTemp("", "tmux")
	if err != nil {
		t.Fatal(err)
	}
	mark := "TEST_TMUX_FOLDER=" + folder
	p := &Pane{t, filepath.Join(folder, "socket"), slices.Concat(os.Environ(), []string{mark, "TMUX=", "LANG=C.UTF-8", "LC_ALL=C.UTF-8"}, env)}
	t.Cleanup(func() {
		p.Do("kill-server")
		// Programs that were hung up on still write as they end, so their folders cannot go before they do.
		for deadline := time.Now().Add(10 * time.Second); running(mark) && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		os.RemoveAll(folder)
	})
	p.Do("set", "-g", "status", "off", ";", "set", "-g", "history-limit", "50000", ";", "set", "-s", "extended-keys", "on", ";",
		"new-session", "-d", "-x", fmt.Sprint(width), "-y", fmt.Sprint(height), "-c", dir, "env", "PS1=$ ", "sh", "-i")
	p.Wait("$")
	return p
}

// running reports whether any process has this entry in its environment.
func running(entry string) bool {
	environs, _ := filepath.Glob("/proc/[0-9]*/environ")
	return slices.ContainsFunc(environs, func(path string) bool {
		environ, _ := os.ReadFile(path) // a process that is gone has none
		return strings.Contains(string(environ), entry+"\x00")
	})
}

// Do runs a tmux command, and gives its output.
func (p *Pane) Do(args ...string) string {
	p.t.Helper()
	cmd := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", p.socket}, args...)...)
	cmd.Env = p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

// Keys presses keys by tmux's names for them.
func (p *Pane) Keys(names ...string) { p.Do(append([]string{"send-keys"}, names...)...) }

// Type types text.
func (p *Pane) Type(text string) { p.Keys("-l", "--", text) }

// Enter types a line.
func (p *Pane) Enter(text string) {
	p.Type(text)
	p.Keys("Enter")
}

// Paste pastes text as a terminal does.
func (p *Pane) Paste(text string) {
	file := filepath.Join(p.t.TempDir(), "paste")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		p.t.Fatal(err)
	}
	p.Do("load-buffer", file, ";", "paste-buffer", "-p", "-d")
}

// Resize changes the size of the window.
func (p *Pane) Resize(width, height int) {
	p.Do("resize-window", "-x", fmt.Sprint(width), "-y", fmt.Sprint(height))
}

// Show expands a tmux format, such as #{cursor_x}.
func (p *Pane) Show(format string) string { return strings.TrimSpace(p.Do("display", "-p", format)) }

// Screen is what is in view.
func (p *Pane) Screen() string { return p.Do("capture-pane", "-p") }

// All is the scrollback and the screen, with the lines that the terminal wrapped joined as in a copy.
func (p *Pane) All() string { return p.Do("capture-pane", "-p", "-J", "-S", "-") }

// Wait returns once text is in view.
func (p *Pane) Wait(text string) {
	p.t.Helper()
	p.Until(fmt.Sprintf("%q in view", text), func() bool { return strings.Contains(p.Screen(), text) })
}

// Until asks until something holds. Each question to tmux takes long enough to need no pause.
func (p *Pane) Until(what string, holds func() bool) {
	p.t.Helper()
	for began := time.Now(); !holds(); {
		if time.Since(began) > patience {
			p.t.Fatalf("no %s:\n%s", what, p.Screen())
		}
	}
}
