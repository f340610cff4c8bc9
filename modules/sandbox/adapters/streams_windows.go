package adapters

import (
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

// startOnTerminal has only pipes to offer here.
func (s *streams) startOnTerminal(cmd *exec.Cmd) error { return s.startOnPipes(cmd, true, false) }
