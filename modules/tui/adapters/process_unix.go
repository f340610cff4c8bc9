//go:build unix

package adapters

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"
)

// suspend stops the process group, as Ctrl+Z would have, and returns when it goes on. Without a shell
// to come back from, the system ignores the signal.
func suspend() {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	if syscall.Kill(0, syscall.SIGTSTP) == nil {
		select {
		case <-resumed:
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// rescue waits for the first line of a crash report, or for the program's end.
const rescue = `trap '' INT QUIT TERM TTOU
read -r line
[ "$line" = leave ] && exit
stty sane </dev/tty
printf '%s\n%s\n' "$1" "$line" >/dev/tty`

// guardTerminal restores the terminal after a panic in any goroutine, which no deferred call can do. The
// runtime copies its report to a small process, through a socket that holds so little that the dying
// program waits until the terminal is usable again.
func guardTerminal() (stop func()) {
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil
	}
	// With larger buffers the rescue only races with the shell's prompt.
	_ = syscall.SetsockoptInt(pair[0], syscall.SOL_SOCKET, syscall.SO_SNDBUF, 1)
	_ = syscall.SetsockoptInt(pair[1], syscall.SOL_SOCKET, syscall.SO_RCVBUF, 1)
	ours, theirs := os.NewFile(uintptr(pair[0]), "guard"), os.NewFile(uintptr(pair[1]), "guard")
	defer theirs.Close()
	guard := exec.Command("/bin/sh", "-c", rescue, "lintel-guard", "\x1b[?1047l"+modesOff+plainState+"\x1b[999B")
	guard.Stdin, guard.Env = theirs, []string{"PATH=" + os.Getenv("PATH")}
	if guard.Start() != nil {
		ours.Close()
		return nil
	}
	_ = debug.SetCrashOutput(ours, debug.CrashOptions{}) // the guard still sees the program end
	return func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		_, _ = ours.WriteString("leave\n")
		ours.Close()
		_ = guard.Wait()
	}
}

// editorCommand lets the shell split the editor's words, as git does.
func editorCommand(editor, path string) *exec.Cmd {
	if editor == "" {
		editor = "vi"
	}
	return exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", path)
}
