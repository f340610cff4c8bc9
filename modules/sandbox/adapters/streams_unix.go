//go:build unix

package adapters

import (
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// bequeath gives a helper files beyond the standard three.
func bequeath(cmd *exec.Cmd, files ...*os.File) { cmd.ExtraFiles = files }

// bequest is the helper's side of bequeath.
func bequest(index int) *os.File {
	syscall.CloseOnExec(3 + index)
	return os.NewFile(uintptr(3+index), "pipe")
}

// openTerminal runs in the keeper, inside the sandbox, where the program can find its terminal by name.
func (s *streams) openTerminal() error {
	blocking, terminal, err := pty.Open()
	if err != nil {
		return err
	}
	defer blocking.Close()
	if err := pty.Setsize(terminal, &pty.Winsize{Rows: 40, Cols: 160}); err != nil {
		return err
	}
	// The relay needs a file whose reads can be interrupted.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = syscall.SetNonblock(fd, true)
	}
	if err != nil {
		return err
	}
	master := os.NewFile(uintptr(fd), "terminal")
	s.terminal, s.screen = terminal, startRelay(master, os.Stderr)
	go io.Copy(master, s.input) //nolint:errcheck // it ends with the program
	return nil
}

func (s *streams) startOnTerminal(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setctty = s.terminal, s.terminal, s.terminal, true
	return cmd.Start()
}
