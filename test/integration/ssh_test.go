//go:build integration && linux

package integration

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/test/programs"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// startSSHD runs a real sshd on loopback, in namespaces in which its only user is tester, whose home is
// dir. It puts on PATH an ssh that knows it as "box", and that writes its process id to dir/ssh.pid.
func startSSHD(t *testing.T, dir, lintelHome string) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	bin := filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "openssh", "bin")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	check(free.Close())
	check(exec.Command(filepath.Join(bin, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, "key")).Run())
	public, err := os.ReadFile(filepath.Join(dir, "key.pub"))
	check(err)
	fill := strings.NewReplacer("DIR", dir, "BIN", bin, "PORT", fmt.Sprint(free.Addr().(*net.TCPAddr).Port), "STATE", lintelHome)
	for name, text := range map[string]string{
		"passwd": "tester:*:1000:1000::DIR:/bin/sh\n",
		"sshd_config": "ListenAddress 127.0.0.1:PORT\nHostKey DIR/key\nAuthorizedKeysFile DIR/key.pub\nStrictModes no\nPidFile none\n" +
			"SetEnv LINTEL_HOME=STATE PATH=/usr/bin:/bin\n",
		"known_hosts": "box " + string(public),
		"ssh_config":  "Host box\nHostName 127.0.0.1\nPort PORT\nHostKeyAlias box\nIdentityFile DIR/key\nIdentityAgent none\nUserKnownHostsFile DIR/known_hosts\nBatchMode yes\n",
		"ssh":         "#!/bin/sh\necho $$ >DIR/ssh.pid\nexec BIN/ssh -F DIR/ssh_config \"$@\"\n",
	} {
		if name != "known_hosts" {
			text = fill.Replace(text)
		}
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))

	sshd := exec.Command("unshare", "--user", "--map-root-user", "--mount", "sh", "-c",
		`mount --bind "$0/passwd" /etc/passwd && exec unshare --user --map-user=1000 --map-group=1000 "$1/sshd" -D -e -f "$0/sshd_config"`, dir, bin)
	log, err := sshd.StderrPipe()
	check(err)
	check(sshd.Start())
	t.Cleanup(func() {
		_ = sshd.Process.Kill()
		_ = sshd.Wait()
	})
	if line, _ := bufio.NewReader(log).ReadString('\n'); !strings.Contains(line, "listening") {
		t.Fatalf("sshd says: %s", line)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
}

// signalListed signals the process whose id is in a file, as format finds it.
func signalListed(path, format string, signal syscall.Signal) error {
	text, err := os.ReadFile(path)
	var pid int
	if err == nil {
		_, err = fmt.Sscanf(string(text), format, &pid)
	}
	if err != nil {
		return err
	}
	return syscall.Kill(pid, signal)
}

func TestSSH(t *testing.T) {
	arrived, gate := make(chan struct{}), make(chan struct{})
	command := callsTool("exec_command", `{"cmd":"echo once >> made"}`)
	command.Arrived, command.Gate = arrived, gate
	home, dir := servedHome(t, command, scripted.Reply{Text: "Made."})
	startSSHD(t, dir, home)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()

	const folder = `-a $(touch pwned); 'b' #c?`
	lintel := filepath.Join(dir, "go", "bin", "lintel")
	if err := errors.Join(os.MkdirAll(filepath.Dir(lintel), 0o755), os.Mkdir(filepath.Join(dir, folder), 0o755)); err != nil {
		t.Fatal(err)
	}
	refused := func(address, want string) {
		t.Helper()
		if _, err := client.Dial(ctx, address, client.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", address, err, want)
		}
	}
	install := func(script string) {
		if err := os.WriteFile(lintel, []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	refused("ssh://-V/", "plain user and host name")
	refused("ssh://$(id)@box/", "plain user and host name")
	refused("ssh://stranger@box/", "Permission denied")
	refused("ssh://tester@box/", "lintel is not installed on box")
	install(`echo 'lintel: unknown command "app-server"' >&2; exit 2`)
	refused("ssh://tester@box/", "install version ")
	install(`read -r line; echo '{"id":1,"result":{"userAgent":"lintel/9.0.0","protocol":9}}'`)
	refused("ssh://tester@box/", "lintel/9.0.0, does not speak")

	install(fmt.Sprintf(`echo Welcome; exec %s/lintel "$@"`, programs.Dir(t)))
	defer func() {
		if err := signalListed(filepath.Join(home, "server", "log"), "lintel: process %d", syscall.SIGTERM); err != nil {
			t.Error(err)
		}
	}()
	refused("ssh://tester@box/no/such", "there is no folder /no/such")
	remote, err := client.Dial(ctx, "ssh://tester@box/~/"+folder, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer remote.Close()
	opening := protocol.Opening{Setup: protocol.Setup{Mode: protocol.ModeBuild}}
	thread, err := remote.Start(ctx, protocol.ThreadStartParams{Opening: opening}, func(context.Context, protocol.Approval) protocol.Answer {
		return protocol.Answer{Decision: protocol.Accept}
	})
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		<-arrived
		if err := signalListed(filepath.Join(dir, "ssh.pid"), "%d", syscall.SIGKILL); err != nil {
			t.Error(err)
		}
		close(gate)
	}()
	result, err := thread.Run(ctx, protocol.TurnStartParams{Input: client.Text("Make it.")}, nil)
	if made, _ := os.ReadFile(filepath.Join(dir, folder, "made")); err != nil || result.Text != "Made." || string(made) != "once\n" {
		t.Errorf("the turn gave %+v, %v, and made %q", result, err, made)
	}
	for _, up := range []bool{false, true} {
		if event, err := remote.Next(ctx); err != nil || event.Body.(protocol.LinkChanged).Up != up {
			t.Errorf("got %+v, %v, want a link with up=%t", event, err, up)
		}
	}
}
