//go:build !windows

package launch

import "syscall"

// Detached keeps the terminal's signals, and the end of its session, from a process.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
