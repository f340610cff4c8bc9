package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"archcheck": func() {
		// A script can tell only success from failure, so it reads the code here.
		code := run()
		fmt.Fprintln(os.Stderr, "exit", code)
		os.Exit(code)
	}})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		home := filepath.Join(env.WorkDir, ".home")
		for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
			env.Setenv(name, home)
		}
		// The go command's telemetry would write under home after the script has ended.
		env.Setenv("TEST_TELEMETRY_DIR", os.DevNull)
		env.Setenv("WITHOUT_GO", filepath.SplitList(env.Getenv("PATH"))[0])
		return nil
	}})
}
