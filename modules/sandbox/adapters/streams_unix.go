//go:build unix

package adapters

import (
	"fmt"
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

// startOnTerminal makes the terminal here, inside the sandbox, where the program can find it by name.
func (s *streams) startOnTerminal(cmd *exec.Cmd) error {
	blocking, terminal, err := pty.Open()
	if err != nil {
		return fmt.Errorf("open a terminal: %w", err)
	}
	defer blocking.Close()
	defer terminal.Close()
	if err := pty.Setsize(terminal, &pty.Winsize{Rows: 40, Cols: 160}); err != nil {
		return fmt.Errorf("size the terminal: %w", err)
	}
	// The relay needs a file whose reads can be interrupted.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = syscall.SetNonblock(fd, true)
	}
	if err != nil {
		return fmt.Errorf("open a terminal: %w", err)
	}
	master := os.NewFile(uintptr(fd), "terminal")
	s.screen = startRelay(master, os.Stderr)
	go io.Copy(master, s.input) //nolint:errcheck // it ends with the program
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setctty = terminal, terminal, terminal, true
	return cmd.Start()
}
