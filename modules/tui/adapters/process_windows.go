package adapters

import (
	"cmp"
	"os/exec"
	"strings"
)

// suspend does nothing: Windows has no job control.
func suspend() {}

// guardTerminal does nothing: Windows' shells set the console's modes again at each prompt.
func guardTerminal() (stop func()) { return nil }

func editorCommand(editor, path string) *exec.Cmd {
	editor = cmp.Or(strings.TrimSpace(editor), "notepad")
	if _, err := exec.LookPath(editor); err == nil {
		return exec.Command(editor, path)
	}
	words := strings.Fields(editor)
	return exec.Command(words[0], append(words[1:], path)...)
}
