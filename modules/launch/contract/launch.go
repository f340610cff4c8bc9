// Package launch finds the user's own programs, and starts those that outlive Lintel. It does I/O, so it is for adapters only.
package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Browser opens an address with $BROWSER, which is a program or a command line, or else as the system does.
func Browser(address string) *exec.Cmd {
	chosen := strings.Fields(os.Getenv("BROWSER"))
	if program, err := exec.LookPath(os.Getenv("BROWSER")); err == nil {
		chosen = []string{program}
	}
	switch {
	case len(chosen) > 0:
		return exec.Command(chosen[0], append(chosen[1:], address)...)
	case runtime.GOOS == "darwin":
		return exec.Command("open", address)
	case runtime.GOOS == "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	return exec.Command("xdg-open", address)
}

// Bash is the first bash on PATH, or "". The ones that Windows installs do not count: they start WSL,
// which has other paths and programs, or no system at all.
func Bash() string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		name := strings.ToLower(filepath.Base(dir))
		if !filepath.IsAbs(dir) || name == "system32" || name == "windowsapps" {
			continue
		}
		if bash, err := exec.LookPath(filepath.Join(dir, "bash")); err == nil {
			return bash
		}
	}
	return ""
}
