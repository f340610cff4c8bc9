package adapters

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// bequeath gives a helper files beyond the standard three. Its arguments name their handles.
func bequeath(cmd *exec.Cmd, files ...*os.File) {
	for _, file := range files {
		handle := syscall.Handle(file.Fd())
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			cmd.Err = os.NewSyscallError("share a pipe", err)
		}
		cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, handle)
		cmd.Args = append(cmd.Args, strconv.FormatUint(uint64(handle), 10))
	}
}

// bequest is the helper's side of bequeath.
func bequest(index int) *os.File {
	handle, _ := strconv.ParseUint(os.Args[1+index], 10, 64)
	return os.NewFile(uintptr(handle), "pipe")
}

// openTerminal opens none, so the program gets pipes.
func (*streams) openTerminal() error { return nil }

func (*streams) startOnTerminal(*exec.Cmd) error { return errors.ErrUnsupported }
