package adapters

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// clipboardWait bounds a clipboard tool, which hangs if its display does.
const clipboardWait = 3 * time.Second

func editOutside(text string, getenv func(string) string) (string, error) {
	file, err := os.CreateTemp("", "lintel-prompt-*.md")
	if err != nil {
		return "", fmt.Errorf("open the editor: %w", err)
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err == nil {
		editor := editorCommand(cmp.Or(getenv("VISUAL"), getenv("EDITOR")), file.Name())
		editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
		err = editor.Run()
	}
	if err != nil {
		return "", fmt.Errorf("the editor ($VISUAL or $EDITOR) failed, so the draft stays as it was: %w", err)
	}
	edited, err := os.ReadFile(file.Name())
	return strings.ReplaceAll(strings.TrimPrefix(string(edited), "\uFEFF"), "\r\n", "\n"), err
}

// copyLocally is a second try beside the terminal's own, so it reports nothing.
func copyLocally(text string, getenv func(string) string) {
	var tool []string
	switch {
	case getenv("SSH_TTY") != "" && getenv("TMUX") == "":
		return
	case getenv("TMUX") != "":
		tool = []string{"tmux", "load-buffer", "-w", "-"}
	case runtime.GOOS == "darwin":
		tool = []string{"pbcopy"}
	case getenv("WAYLAND_DISPLAY") != "":
		tool = []string{"wl-copy"}
	case getenv("DISPLAY") != "":
		tool = []string{"xclip", "-selection", "clipboard"}
	default:
		return
	}
	ctx, stop := context.WithTimeout(context.Background(), clipboardWait)
	defer stop()
	cmd := exec.CommandContext(ctx, tool[0], tool[1:]...)
	cmd.Stdin = strings.NewReader(text)
	_ = cmd.Run()
}

func clipboardImage() ([]byte, error) {
	tool := []string{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}
	switch {
	case runtime.GOOS == "darwin":
		tool = []string{"osascript", "-e", "the clipboard as «class PNGf»"}
	case runtime.GOOS == "windows":
		tool = []string{"powershell", "-NoProfile", "-Command", "$s = New-Object IO.MemoryStream; (Get-Clipboard -Format Image).Save($s, [Drawing.Imaging.ImageFormat]::Png); $s.WriteTo([Console]::OpenStandardOutput())"}
	case os.Getenv("WAYLAND_DISPLAY") != "":
		tool = []string{"wl-paste", "--type", "image/png"}
	}
	ctx, stop := context.WithTimeout(context.Background(), clipboardWait)
	defer stop()
	data, err := exec.CommandContext(ctx, tool[0], tool[1:]...).Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("reading the clipboard needs %s; you can also paste the image's path", tool[0])
	case err != nil || len(data) == 0:
		return nil, errors.New("the clipboard holds no image")
	case runtime.GOOS == "darwin":
		return hex.DecodeString(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(string(data)), "«data PNGf"), "»"))
	}
	return data, nil
}
