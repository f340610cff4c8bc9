//go:build integration

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/programs"
)

// TestGoInstall installs the committed HEAD as a user would, and runs each program elsewhere.
func TestGoInstall(t *testing.T) {
	const module = "github.com/lintel/lintel"
	root := programs.Root(t)
	run := func(t *testing.T, dir string, env []string, argv ...string) string {
		t.Helper()
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", argv, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	origin := filepath.Join(t.TempDir(), "lintel")
	run(t, root, nil, "git", "clone", "--quiet", root, origin)
	head := run(t, origin, nil, "git", "rev-parse", "HEAD")
	tags := strings.Fields(run(t, origin, nil, "git", "tag", "--points-at"))

	for name, from := range map[string]struct{ dir, pattern string }{
		"clone":   {origin, "./cmd/..."},
		"git URL": {t.TempDir(), module + "/cmd/...@" + head},
	} {
		t.Run(name, func(t *testing.T) {
			bin, work := t.TempDir(), t.TempDir()
			run(t, from.dir, []string{
				"GOBIN=" + bin, "GOFLAGS=-buildvcs=auto", "GOPRIVATE=" + module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
				"GIT_CONFIG_KEY_0=url.file://" + origin + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
			}, "go", "install", from.pattern)

			if err := os.CopyFS(work, os.DirFS(filepath.Join(root, "examples", "shop"))); err != nil {
				t.Fatal(err)
			}
			for _, program := range []string{"lintel", "archcheck", "apply_patch"} {
				// A release that is fetched by its commit has only its number.
				out := run(t, work, nil, filepath.Join(bin, program), "--version")
				if !strings.HasSuffix(out, "(commit "+head[:12]+")") && !slices.Contains(tags, "v"+strings.TrimPrefix(out, program+" version ")) {
					t.Errorf("%s --version printed %q, which names neither %s nor a tag of it", program, out, head)
				}
			}
			for want, argv := range map[string][]string{
				"0 violations": {"archcheck"},
				"A new.txt":    {"apply_patch", "*** Begin Patch\n*** Add File: new.txt\n+hi\n*** End Patch"},
				"Nothing here": {"lintel", "trust"},
			} {
				argv[0] = filepath.Join(bin, argv[0])
				if out := run(t, work, []string{"LINTEL_HOME=" + t.TempDir()}, argv...); !strings.Contains(out, want) {
					t.Errorf("%v printed %q, want %q", argv, out, want)
				}
			}
		})
	}
}
