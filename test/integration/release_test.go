//go:build integration && linux

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lintel/lintel/test/programs"
)

// TestRelease packs a miniature of this repository for the host, since the real one takes minutes to compile.
func TestRelease(t *testing.T) {
	bin := t.TempDir()
	build := exec.Command("go", "build", "-o", bin, "./tools/release")
	build.Dir = programs.Root(t)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Files: []string{"testdata/release.txtar"}, Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
		env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
		env.Setenv("HOME", env.WorkDir)
		env.Setenv("TEST_TELEMETRY_DIR", os.DevNull)
		env.Setenv("ARCH", runtime.GOARCH)
		return nil
	}})
}
