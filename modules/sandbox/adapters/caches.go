package adapters

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	disk "github.com/lintel/lintel/modules/disk/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// sharedTemp gets an overlay like a cache, since so many scripts write there by name.
const sharedTemp = "/tmp"

// cache is a folder that builds must write to, and that programs outside the sandbox trust.
// Commands get an overlay on it: they read what is there, and their writes stay with the thread.
type cache struct {
	Path     string
	Variable string // moves the cache, which is done if it is Missing
	Missing  bool
	Layers   string // the private folder of its overlay
}

func (c cache) view() string { return filepath.Join(c.Layers, "view") }

// findCaches leaves out Go's module cache, which works read-only.
func findCaches(home string, roots []string, layers string) []cache {
	cargo := cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
	var found []cache
	for _, c := range []cache{
		{Variable: "XDG_CACHE_HOME", Path: filepath.Join(home, ".cache")},
		{Variable: "GOCACHE", Path: savedGoCache()},
		{Variable: "npm_config_cache", Path: filepath.Join(home, ".npm")},
		{Path: filepath.Join(cargo, "registry")},
		{Path: filepath.Join(cargo, "git")},
		{Path: filepath.Join(home, ".m2", "repository")},
		{Path: filepath.Join(home, ".gradle", "caches")},
		{Path: sharedTemp},
	} {
		if c.Path = cmp.Or(os.Getenv(c.Variable), c.Path); !filepath.IsAbs(c.Path) {
			continue
		}
		c.Path, c.Layers = disk.Resolved(filepath.Clean(c.Path)), filepath.Join(layers, strconv.Itoa(len(found)))
		info, err := os.Stat(c.Path)
		c.Missing = err != nil || !info.IsDir()
		covered := slices.ContainsFunc(found, func(f cache) bool { return !f.Missing && domain.Within(f.Path, c.Path) })
		writable := slices.ContainsFunc(roots, func(root string) bool { return domain.Within(root, c.Path) })
		if !covered && !writable && (!c.Missing || c.Variable != "") {
			found = append(found, c)
		}
	}
	return found
}

// savedGoCache is the folder that `go env -w GOCACHE` chose, if any.
func savedGoCache() string {
	dir, _ := os.UserConfigDir()
	settings, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(dir, "go", "env")))
	for line := range strings.Lines(string(settings)) {
		if path, ok := strings.CutPrefix(line, "GOCACHE="); ok {
			return strings.TrimSpace(path)
		}
	}
	return ""
}
