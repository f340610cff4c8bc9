package adapters

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	git "github.com/lintel/lintel/modules/git/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// layout is where things are for one thread. What grants access is settled before the first
// command, which could otherwise plant a link or a .git file to widen the next one's reach. What
// restricts access is looked up afresh each time.
type layout struct {
	workspace    string
	roots        []string // the workspace and the added folders
	narrow       bool     // whether, of the roots, only some folders are writable
	only, except []string
	home, user   string // Lintel's folder and the user's
	repository   string // git's folder for the workspace, if it has one
	private      string // the thread's own folder, which goes with it
	caches       []cache
	credentials  []string
	allowed      []string // patterns for the secret files that the user has opened
	opened       []string // the paths that they name outright
}

func survey(scope sandbox.Scope) *layout {
	user, _ := os.UserHomeDir()
	l := &layout{
		workspace:  scope.Workspace,
		roots:      slices.Concat([]string{scope.Workspace}, scope.AddDirs, WritableRoots(scope)),
		home:       scope.Home,
		user:       user,
		repository: findRepository(scope.Workspace),
		// The name is short because the path of a socket is limited to about 100 bytes.
		private: filepath.Join(disk.Resolved(os.TempDir()), privatePrefix+strings.ToLower(rand.Text()[:8])),
	}
	l.narrow, l.except = len(scope.Only) > 0, scope.Except
	for _, dir := range scope.Only {
		for _, root := range l.roots {
			if domain.Within(dir, root) {
				l.only = append(l.only, root)
			} else if domain.Within(root, dir) && disk.Resolved(dir) == dir {
				l.only = append(l.only, dir)
			}
		}
	}
	for _, pattern := range scope.Settings.AllowedSecrets {
		if pattern = filepath.FromSlash(pattern); pattern != filepath.Base(pattern) {
			pattern = l.expand(pattern)
			l.opened = append(l.opened, filepath.Join(disk.Resolved(filepath.Dir(pattern)), filepath.Base(pattern)))
		}
		l.allowed = append(l.allowed, pattern)
	}
	l.allowed = append(l.allowed, l.opened...)
	l.credentials = slices.DeleteFunc(domain.Credentials(user, os.Getenv), func(path string) bool { return domain.Allowed(l.allowed, path) })
	l.caches = findCaches(user, l.roots, filepath.Join(l.private, "caches"))
	return l
}

// WritableRoots gives the folders that the settings add to every thread: absolute, with links resolved.
func WritableRoots(scope sandbox.Scope) (dirs []string) {
	user, _ := os.UserHomeDir()
	l := layout{workspace: scope.Workspace, user: user}
	for _, dir := range scope.Settings.WorkspaceWrite.WritableRoots {
		dirs = append(dirs, disk.Resolved(l.expand(dir)))
	}
	return dirs
}

func (l *layout) expand(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok {
		return filepath.Join(l.user, rest)
	}
	return anchored(l.workspace, path)
}

func (l *layout) temp() string { return filepath.Join(l.private, "tmp") }

// shared holds the files that Lintel makes for commands to read.
func (l *layout) shared() string { return filepath.Join(l.private, "shared") }

// surroundings are the folders near the workspace whose own secret files are hidden too.
func (l *layout) surroundings() (dirs []string) {
	for dir := l.workspace; dir != filepath.Dir(dir); {
		if dir = filepath.Dir(dir); dir != sharedTemp && dir != filepath.Dir(l.private) { // these change all the time
			dirs = append(dirs, dir)
		}
	}
	if l.user != "" && !domain.Within(l.user, l.workspace) {
		dirs = append(dirs, disk.Resolved(l.user))
	}
	return dirs
}

// checkouts are the rest of the workspace's project: the working tree that it is a part of, and the main
// checkout or superproject of that. A repository that holds the user's home is no project.
func (l *layout) checkouts() []string {
	dirs := []string{git.Top(l.workspace)}
	if main, _, ok := strings.Cut(filepath.ToSlash(l.repository)+"/", "/.git/"); ok {
		dirs = append(dirs, filepath.FromSlash(main))
	}
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool {
		return dir == "" || dir == filepath.Dir(dir) || slices.Contains(l.roots, dir) || domain.Within(dir, disk.Resolved(l.user))
	})
}

// rules hold on every platform. The masks are secret files to hide.
func (l *layout) rules(level protocol.SandboxMode, masks []string) domain.Rules {
	access := sandbox.Readable
	if level == protocol.SandboxWorkspaceWrite {
		access = sandbox.Writable
	}
	var rules domain.Rules
	add := func(access sandbox.Access, paths ...string) {
		for _, path := range paths {
			if path != "" {
				rules = append(rules, domain.Rule{Path: path, Access: access})
			}
		}
	}
	if l.narrow {
		add(access, l.only...)
		add(sandbox.Readable, l.except...)
		add(sandbox.Readable, l.repository)
		for _, dir := range l.only {
			add(sandbox.Readable, gitControls(dir, "")...)
		}
		add(sandbox.Readable, slices.DeleteFunc(slices.Clone(l.roots), func(root string) bool { return slices.Contains(l.only, root) })...)
	} else {
		add(access, l.roots...)
		add(access, l.repository)
	}
	add(sandbox.Writable, l.temp())
	add(sandbox.Readable, l.shared())
	add(sandbox.Readable, gitControls(l.workspace, l.repository)...)
	for _, dir := range l.roots[1:] {
		add(sandbox.Readable, gitControls(dir, "")...)
	}
	for _, path := range l.credentials {
		if stampOf(path) != (stamp{}) || slices.ContainsFunc(l.roots, func(root string) bool { return domain.Within(root, path) }) {
			path = disk.Resolved(path)
		}
		add(sandbox.Hidden, path)
	}
	for _, path := range l.opened {
		if rules.Reach(path) == sandbox.Hidden && !domain.Within(l.home, path) {
			add(sandbox.Readable, path)
		}
	}
	if l.home != "" {
		add(sandbox.Hidden, l.home)
		for _, name := range []string{"skills", "plugins", "output"} {
			add(sandbox.Readable, filepath.Join(l.home, name))
		}
	}
	general := rules
	for _, path := range masks {
		if general.Reach(path) != sandbox.Hidden {
			rules = append(rules, domain.Rule{Path: path, Access: sandbox.Hidden, Loose: true})
		}
	}
	return rules
}

// mounts are the rules for a mount namespace: with the overlays, and only for paths that exist. Two
// that must never be a command's to create, Lintel's home and git's hooks, are created first.
func (l *layout) mounts(level protocol.SandboxMode, masks []string) domain.Rules {
	rules := append(l.rules(level, masks), domain.Rule{Path: l.private, Access: sandbox.Hidden})
	rules = slices.DeleteFunc(rules, func(rule domain.Rule) bool {
		if _, err := os.Lstat(rule.Path); err == nil || rule.Loose && os.IsPermission(err) {
			return false
		}
		needed := rule.Path == l.home || level == protocol.SandboxWorkspaceWrite && filepath.Base(rule.Path) == "hooks"
		return !needed || os.MkdirAll(rule.Path, 0o700) != nil
	})
	for i, rule := range rules {
		if filepath.Dir(rule.Path) == l.home { // a link there would vanish with the hidden folder
			if target := disk.Resolved(rule.Path); target != rule.Path {
				rules[i].Source = target
			}
		}
	}
	for _, c := range l.caches {
		if !c.Missing {
			rules = append(rules, domain.Rule{Path: c.Path, Access: sandbox.Writable, Source: c.view()})
		}
	}
	if i := slices.IndexFunc(l.caches, func(c cache) bool { return c.Path == sharedTemp }); i >= 0 {
		rules = append(rules, fences(rules, l.caches[i].view())...)
	}
	return rules.Mounts()
}

// fences make read-only those folders of /tmp that hold something with a rule, so that a write beside
// a workspace there fails as it would anywhere else. They come from the overlay, whose named pipes
// are not the host's: Landlock allows writing to all beneath /tmp.
func fences(rules domain.Rules, view string) (kept domain.Rules) {
	for _, rule := range rules {
		if rest, ok := strings.CutPrefix(rule.Path, sharedTemp+"/"); ok {
			name, _, _ := strings.Cut(rest, "/")
			top := filepath.Join(sharedTemp, name)
			if !slices.ContainsFunc(rules, func(other domain.Rule) bool { return other.Path == top }) {
				kept = append(kept, domain.Rule{Path: top, Access: sandbox.Readable, Source: filepath.Join(view, name)})
			}
		}
	}
	return kept
}

// lastingCache takes the place of the overlays where there are none. Only confined commands use it.
func (l *layout) lastingCache() string { return filepath.Join(cmp.Or(l.home, l.temp()), "caches") }

// variables point programs at the places where they can write. They also stop npm from looking for its
// own updates, which would turn npm test into a question about its registry.
func (l *layout) variables(overlays bool) []string {
	variables := []string{"TMPDIR=" + l.temp(), "TMP=" + l.temp(), "TEMP=" + l.temp(), "GOTMPDIR=" + l.temp(), "npm_config_update_notifier=false", "SANDBOXED_BY=lintel"}
	if !overlays {
		for _, name := range []string{"XDG_CACHE_HOME", "GOCACHE", "npm_config_cache"} {
			variables = append(variables, name+"="+filepath.Join(l.lastingCache(), strings.ToLower(name)))
		}
		return variables
	}
	if l.repository != "" && domain.Within(sharedTemp, l.workspace) { // the overlay may lie between the two
		variables = append(variables, "GIT_DISCOVERY_ACROSS_FILESYSTEM=1")
	}
	for _, c := range l.caches {
		if c.Missing {
			variables = append(variables, c.Variable+"="+filepath.Join(l.temp(), "."+strings.ToLower(c.Variable)))
		}
	}
	return variables
}
