// Package programs builds the shipped programs for tests that drive them from outside.
package programs

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var scratch string

// Main runs a package's tests, if there is a sandbox, and then removes what Dir built. Call it from TestMain.
func Main(m *testing.M) {
	NeedSandbox()
	code := m.Run()
	os.RemoveAll(scratch)
	os.Exit(code)
}

// Root is the repository's folder.
func Root(t testing.TB) string {
	t.Helper()
	root, err := findRoot()
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// Dir is the folder that holds lintel, archcheck and apply_patch. The first call builds them.
func Dir(t testing.TB) string {
	t.Helper()
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return scratch
}

var findRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(out))), err
})

var build = sync.OnceValue(func() error {
	root, err := findRoot()
	if err != nil {
		return err
	}
	// go test reuses a result unless a file that the test looked at has changed.
	for _, dir := range []string{"cmd", "contracts", "modules", "tools"} {
		if err := filepath.Walk(filepath.Join(root, dir), func(_ string, _ fs.FileInfo, err error) error { return err }); err != nil {
			return err
		}
	}
	if scratch, err = os.MkdirTemp("", "lintel-programs"); err != nil {
		return err
	}
	cmd := exec.Command("go", "build", "-o", scratch+string(filepath.Separator), "./cmd/...")
	cmd.Dir, cmd.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build the programs: %w\n%s", err, out)
	}
	return nil
})
