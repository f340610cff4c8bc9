//go:build integration && linux

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/tmux"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestTUIOverSSH(t *testing.T) {
	arrived, gate := make(chan struct{}), make(chan struct{})
	home, dir := servedHome(t, scripted.Reply{Text: "Said while you were away.", Arrived: arrived, Gate: gate})
	startSSHD(t, dir, home)
	d := &desk{t: t}
	d.Pane = tmux.Start(t, t.TempDir(), 80, 24, "LINTEL_HOME="+t.TempDir(), "LINTEL_LOCAL_SERVERS=none", "PATH="+programs.Dir(t)+":"+os.Getenv("PATH"))
	d.Enter(fmt.Sprintf("cd %s; mkdir -p go/bin work; ln -s %s/lintel go/bin; rm known_hosts; sed -i /BatchMode/d ssh_config; clear", dir, programs.Dir(t)))
	d.Enter("lintel --remote ssh://tester@box/~/work")
	d.Wait("continue connecting")
	d.Type("yes")
	d.Wait("? yes")
	d.Keys("Enter")
	d.Wait("/scripted")
	defer func() {
		if err := signalListed(filepath.Join(home, "server", "log"), "lintel: process %d", syscall.SIGTERM); err != nil {
			t.Error(err)
		}
	}()

	d.Enter("Say something")
	<-arrived
	key := filepath.Join(dir, "key.pub")
	if err := os.Rename(key, key+".away"); err != nil {
		t.Fatal(err)
	}
	if err := signalListed(filepath.Join(dir, "ssh.pid"), "%d", syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	d.Wait("Permission denied")
	close(gate)
	if err := os.Rename(key+".away", key); err != nil {
		t.Fatal(err)
	}
	d.Wait("Said while you were away.")
	d.Wait("Ask anything")
	d.Keys("C-d")
	d.Wait("lintel resume ")
	d.restored()
	d.once("Say something", "Said while you were away.")
}

// serve runs an engine in a window that ends with the test, and writes its address to the file link.
func (d *desk) serve() {
	d.Do("new-window", "-d", "-c", d.dir, "sh", "-c", "exec lintel web --no-open >link")
	d.Enter("until [ -s link ]; do :; done; clear")
}

func TestTUIHidesTheToken(t *testing.T) {
	d := scriptedDesk(t, scripted.Reply{Text: "Hello there."})
	d.serve()
	d.Enter(`lintel --remote "$(sed s/^http/ws/ link)" Hello`)
	d.Wait("Hello there.")
	d.Enter("/status")
	d.Wait("engine")
	d.Keys("C-d")
	d.Wait("add the token")
	d.restored()
	link, err := os.ReadFile(filepath.Join(d.dir, "link"))
	if _, token, _ := strings.Cut(strings.TrimSpace(string(link)), "token="); err != nil || strings.Contains(d.All(), token) {
		t.Errorf("%v, or the token is shown:\n%s", err, d.All())
	}
}

func TestTUITakesItsReadOnlyToARemoteEngine(t *testing.T) {
	d := scriptedDesk(t)
	d.serve()
	d.Enter(`LINTEL_SANDBOX_MODE=read-only lintel --mode auto --remote "$(sed s/^http/ws/ link)"`)
	d.Wait("read-only · test/scripted")
}

func TestTUISharesOnTheNetwork(t *testing.T) {
	d := scriptedDesk(t)
	d.Resize(40, 24)
	// The namespace has loopback alone, so no other machine can come in.
	d.Enter("unshare --user --map-root-user --net sh -c 'ip link set lo up && ip address add 192.0.2.7/32 dev lo && lintel'")
	d.Wait("scripted")
	d.Enter("/remote lan")
	d.Until("whole code", func() bool { return strings.Count(d.Screen(), "█ ███ █") >= 3 })
	d.Keys("Escape")
	d.Wait("fingerprint")
	if all := d.All(); !regexp.MustCompile(`https://192\.0\.2\.7:\d+/\?token=\w+#`).MatchString(all) {
		t.Errorf("there is no link with TLS:\n%s", all)
	}
}

func TestTUIJoinsInMidSentence(t *testing.T) {
	d := scriptedDesk(t, scripted.Reply{Text: "Half a sentence", Break: scripted.Stall})
	d.serve()
	d.Enter(`lintel --remote "$(sed s/^http/ws/ link)" Hello`)
	d.Wait("Half a sentence")
	d.Do("new-window", "-c", d.dir, "sh", "-c", `lintel resume --last --remote "$(sed s/^http/ws/ link)"`)
	d.Wait("owns this turn")
	d.Wait("Half a sentence")
}

func TestTUIWorktree(t *testing.T) {
	d := scriptedDesk(t)
	d.Enter("git init -q; echo a >a; git add a; git -c user.name=a -c user.email=a@example.com commit -qm a")
	d.open("--worktree")
	d.Wait("lintel worktree merge ")
	d.Enter("/new")
	d.Wait("New thread.")
	d.Until("second worktree", func() bool {
		merges := regexp.MustCompile(`lintel worktree merge \S+`).FindAllString(d.All(), -1)
		return len(merges) == 2 && merges[0] != merges[1]
	})
}
