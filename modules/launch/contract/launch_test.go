package launch_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	launch "github.com/lintel/lintel/modules/launch/contract"
)

func TestBashIsNotTheOneThatStartsWSL(t *testing.T) {
	root, name := t.TempDir(), "bash"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	var dirs []string
	for _, folder := range []string{"Windows/System32/", "Microsoft/WindowsApps", "Git/bin"} {
		dir := root + "/" + folder
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), nil, 0o700)); err != nil {
			t.Fatal(err)
		}
		dirs = append(dirs, dir)
	}
	for count, want := range map[int]string{2: "", 3: filepath.Join(dirs[2], name)} {
		t.Setenv("PATH", strings.Join(dirs[:count], string(filepath.ListSeparator)))
		if got := launch.Bash(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
