package adapters

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	launch "github.com/lintel/lintel/modules/launch/contract"
)

// Proxy joins in and out to the daemon of a state folder. If none runs, it first runs this program with
// args, in a session of its own, so that the daemon outlives the login that started it.
func Proxy(ctx context.Context, home string, args []string, in io.Reader, out io.Writer) error {
	socket, err := net.Dial("unix", Socket(home))
	if err != nil {
		if socket, err = startDaemon(ctx, home, args); err != nil {
			return fmt.Errorf("start the daemon: %w", err)
		}
	}
	defer socket.Close()
	go func() {
		// However the input ends, the daemon answers what it has and hangs up.
		_, _ = io.Copy(socket, in)
		_ = socket.(*net.UnixConn).CloseWrite()
	}()
	_, err = io.Copy(out, socket)
	return err
}

func startDaemon(ctx context.Context, home string, args []string) (net.Conn, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(Socket(home))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(filepath.Join(dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	daemon := exec.Command(self, args...)
	daemon.Stderr, daemon.SysProcAttr = log, launch.Detached()
	if err := daemon.Start(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	go func() {
		// It may have lost to another daemon, which is about to listen.
		_ = daemon.Wait()
		time.AfterFunc(time.Second, cancel)
	}()
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if socket, err := net.Dial("unix", Socket(home)); err == nil {
			return socket, nil
		}
	}
	return nil, fmt.Errorf("it does not listen; see %s", log.Name())
}
