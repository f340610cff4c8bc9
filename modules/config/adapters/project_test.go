package adapters_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/lintel/lintel/modules/config/adapters"
	config "github.com/lintel/lintel/modules/config/contract"
)

// expect checks that Project and Load agree: the project's model, "own", counts only under trust.
func expect(t *testing.T, sources config.Sources, trusted bool) {
	t.Helper()
	project, err := adapters.New(sources).Project()
	var got settings
	if loadErr := adapters.New(sources).Load(&got); err != nil || loadErr != nil {
		t.Errorf("Project: %v, Load: %v", err, loadErr)
	}
	if project.Trusted != trusted || (got.Model == "own") != trusted {
		t.Errorf("Trusted = %t and model = %q, want trust to be %t", project.Trusted, got.Model, trusted)
	}
}

func newProject(t testing.TB) config.Sources {
	sources := newSources(t)
	write(t, sources.Dir, ".lintel/config.yaml", "model: own")
	return sources
}

func TestAnyChangeEndsTrust(t *testing.T) {
	for _, name := range []string{".lintel/config.yaml", ".lintel/rules/a.rules", ".mcp.json"} {
		sources := newProject(t)
		expect(t, sources, false)
		shown := trust(t, sources)
		expect(t, sources, true)
		write(t, sources.Dir, name, "{ not even YAML")
		expect(t, sources, false)
		must(t, adapters.New(sources).Trust(shown)) // a yes to what was shown before the change
		expect(t, sources, false)
	}
}

func TestTrustIsForOneRoot(t *testing.T) {
	first, second := newProject(t), newProject(t)
	second.Home = first.Home
	trust(t, first)
	expect(t, second, false)

	write(t, first.Dir, "a/b/file", "")
	first.Dir = filepath.Join(first.Dir, "a", "b")
	expect(t, first, true)
	write(t, first.Dir, "../.git/HEAD", "")
	expect(t, first, false)
}

func TestConcurrentTrustIsPrivateAndLosesNothing(t *testing.T) {
	home := filepath.Join(t.TempDir(), "new")
	var group sync.WaitGroup
	for range 8 {
		sources := newProject(t)
		sources.Home = home
		project, err := adapters.New(sources).Project()
		must(t, err)
		group.Go(func() {
			if err := adapters.New(sources).Trust(project); err != nil {
				t.Error(err)
			}
		})
		defer expect(t, sources, true)
	}
	group.Wait()
	must(t, filepath.Walk(home, func(path string, info os.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestHomeIsNoProjectFolder(t *testing.T) {
	user := newProject(t).Dir
	write(t, user, "work/file", "")
	work := filepath.Join(user, "work")
	for _, sources := range []config.Sources{
		{Dir: work, Home: filepath.Join(user, ".lintel")},
		{Dir: work, Home: t.TempDir(), Environ: []string{"HOME=" + user}},
	} {
		project, err := adapters.New(sources).Project()
		must(t, err)
		if len(project.Files) != 0 {
			t.Errorf("with Home %s the project has %q", sources.Home, project.Files)
		}
	}
}

func TestHomeInsideTheProjectFolderKeepsTrust(t *testing.T) {
	sources := newProject(t)
	sources.Home = filepath.Join(sources.Dir, ".lintel", "state")
	trust(t, sources)
	expect(t, sources, true)
}

func TestChangeBehindALinkEndsTrust(t *testing.T) {
	sources := newProject(t)
	write(t, sources.Dir, "scripts/check.sh", "true")
	must(t, os.Symlink("../scripts", filepath.Join(sources.Dir, ".lintel", "hooks")))
	if files := trust(t, sources).Files; string(files[".lintel/hooks/check.sh"]) != "true" {
		t.Fatalf("got %q", files)
	}
	expect(t, sources, true)
	write(t, sources.Dir, "scripts/check.sh", "false")
	expect(t, sources, false)
}

func TestProjectPastALimitIsRefused(t *testing.T) {
	fill := func(count, size int) func(string) {
		return func(dir string) {
			for i := range count {
				write(t, dir, fmt.Sprint(i), strings.Repeat("x", size))
			}
		}
	}
	link := func(target string) func(string) {
		return func(dir string) { must(t, os.Symlink(target, filepath.Join(dir, "link"))) }
	}
	for _, c := range []struct {
		want string
		add  func(dir string)
	}{
		{"larger than 1 MiB", fill(1, 1<<20+1)},
		{"larger than 16 MiB", fill(17, 1<<20)},
		{"more than 2000", fill(2000, 0)},
		{"inside the project", link(t.TempDir())},
		{"inside the project", link("../..")},
		{"link", link(".")},
	} {
		sources := newProject(t)
		c.add(filepath.Join(sources.Dir, ".lintel"))
		_, err := adapters.New(sources).Project()
		if message := invalid(t, err); !strings.Contains(message, c.want) {
			t.Errorf("got %q, want %q in it", message, c.want)
		}
		must(t, adapters.New(sources).Load(&settings{})) // never trusted, so never read
	}
}

func BenchmarkLoad(b *testing.B) {
	sources := newProject(b)
	write(b, sources.Home, "config.yaml", "providers:\n  local:\n    wire: chat\n    api_key: ${KEY}\n")
	sources.Environ = []string{"KEY=k"}
	trust(b, sources)
	for b.Loop() {
		must(b, adapters.New(sources).Load(&settings{}))
	}
}
