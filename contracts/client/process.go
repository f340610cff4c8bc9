package client

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	version "github.com/lintel/lintel/modules/version/contract"
)

// Spawn runs a server of its own, such as exec.Command("lintel", "app-server"), which ends with the client.
func Spawn(ctx context.Context, server *exec.Cmd, options Options) (*Client, error) {
	return connect(ctx, func(context.Context, bool) (link, error) {
		return start(server, 10*time.Second, func(err error, said string) error { return fmt.Errorf("%s: %w\n%s", server.Path, err, said) })
	}, true, options)
}

// process is a link over a program's standard input and output.
type process struct {
	stream
	// wait gives the reason why the program ended.
	wait func() error
	stop func()
}

// start gives a program some patience to end after its input has.
func start(cmd *exec.Cmd, patience time.Duration, explain func(err error, said string) error) (link, error) {
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	said := &tail{}
	if cmd.WaitDelay = time.Second; cmd.Stderr == nil {
		cmd.Stderr = said
	}
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := process{stream: stream{bufio.NewReader(out), in}}
	p.wait = sync.OnceValue(func() error {
		if err := cmd.Wait(); err != nil {
			return explain(err, strings.TrimSpace(string(said.text)))
		}
		return errHungUp
	})
	p.stop = sync.OnceFunc(func() {
		_ = in.Close()
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = p.wait() // read reports it
	})
	return p, nil
}

func (p process) read() ([]byte, error) {
	line, err := p.stream.read()
	if err != nil {
		p.stop()
		err = p.wait()
	}
	return line, err
}

func (p process) close() { p.stop() }

// tail keeps the end of what is written to it.
type tail struct{ text []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-2048):]
	return len(data), nil
}

// remoteCommand is the same for every address, and means the same in every login shell. The folder
// travels in the protocol.
const remoteCommand = `sh -c 'PATH="$PATH:$HOME/go/bin:$HOME/.local/bin"; exec lintel app-server proxy'`

func secureShell(u *url.URL, address string) (_ dialer, folder string, _ error) {
	host, user := u.Hostname(), u.User.Username()
	if _, password := u.User.Password(); password || !plain(host) || !plain(user) {
		return nil, "", protocol.Errorf(protocol.CodeInvalid, "an ssh:// address takes a plain user and host name, and no password")
	}
	// A folder's name may hold ? and #.
	_, folder, _ = strings.Cut(strings.TrimPrefix(address, u.Scheme+"://"), "/")
	folder, err := url.PathUnescape(folder)
	if err != nil {
		return nil, "", protocol.Errorf(protocol.CodeInvalid, "the folder of the ssh:// address: %v", err)
	}
	if folder == "" {
		folder = "~"
	} else if folder != "~" && !strings.HasPrefix(folder, "~/") {
		folder = "/" + folder
	}
	return func(_ context.Context, again bool) (link, error) {
		args := []string{"-T", "-o", "RemoteCommand=none", "-o", "ServerAliveInterval=10", "-o", "ServerAliveCountMax=3"}
		if again {
			args = append(args, "-o", "BatchMode=yes") // the terminal is in use by now
		}
		if user != "" {
			args = append(args, "-l", user)
		}
		if u.Port() != "" {
			args = append(args, "-p", u.Port())
		}
		return start(exec.Command("ssh", append(args, "--", host, remoteCommand)...), time.Second, func(err error, said string) error { return sshFailure(host, err, said) })
	}, folder, nil
}

// plain reports whether ssh, and the commands in its configuration, can only take a name as a name.
func plain(name string) bool {
	return !strings.HasPrefix(name, "-") && strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._-:@") == ""
}

func sshFailure(host string, err error, said string) error {
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case exited && exit.ExitCode() == 127:
		return fmt.Errorf("lintel is not installed on %s: put it on the PATH there, or in ~/go/bin or ~/.local/bin", host)
	case exited && (exit.ExitCode() == 126 || exit.ExitCode() == 2):
		return fmt.Errorf("the lintel on %s cannot serve this client: install version %s for that machine (it said: %s)", host, version.Running().Number, said)
	case said != "":
		return fmt.Errorf("ssh %s: %s", host, said)
	}
	return fmt.Errorf("ssh %s: %w", host, err)
}
