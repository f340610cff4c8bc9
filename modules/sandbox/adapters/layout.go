package adapters

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// layout is where things are for one thread. What grants access is settled before the first
// command, which could otherwise plant a link or a .git file to widen the next one's reach. What
// restricts access is looked up afresh each time.
type layout struct {
	workspace  string
	home       string
	repository string // git's folder for the workspace, if it has one
	private    string // the holder creates it, and removes it when the agent goes
	caches     []cache
	secrets    []string
}

func survey(scope sandbox.Scope) *layout {
	home, _ := os.UserHomeDir()
	l := &layout{
		workspace:  scope.Workspace,
		home:       scope.Home,
		repository: findRepository(scope.Workspace),
		// The name is short because the path of a socket is limited to about 100 bytes.
		private: filepath.Join(resolved(os.TempDir()), "lintel-"+strings.ToLower(rand.Text()[:10])),
		secrets: domain.Credentials(home, os.Getenv),
	}
	l.caches = findCaches(home, l.workspace, filepath.Join(l.private, "caches"))
	if scope.Home != "" {
		l.secrets = append(l.secrets, scope.Home)
	}
	return l
}

func (l *layout) temp() string { return filepath.Join(l.private, "tmp") }

func (l *layout) rules(level protocol.SandboxMode) domain.Rules {
	access := sandbox.Readable
	if level == protocol.SandboxWorkspaceWrite {
		access = sandbox.Writable
	}
	rules := domain.Rules{
		{Path: l.workspace, Access: access},
		{Path: l.private, Access: sandbox.Hidden},
		{Path: l.temp(), Access: sandbox.Writable},
	}
	if l.repository != "" {
		rules = append(rules, domain.Rule{Path: l.repository, Access: access})
	}
	for _, path := range gitControls(l.workspace, l.repository) {
		rules = append(rules, domain.Rule{Path: path, Access: sandbox.Readable})
	}
	for _, c := range l.caches {
		if !c.Missing {
			rules = append(rules, domain.Rule{Path: c.Path, Access: sandbox.Writable, Source: c.view()})
		}
	}
	for _, path := range l.secrets {
		rules = append(rules, domain.Rule{Path: resolved(path), Access: sandbox.Hidden})
	}
	return rules
}

// mounts are the rules for paths that exist. Two that must never be a command's to create, Lintel's
// home and git's hooks, are created first.
func (l *layout) mounts(level protocol.SandboxMode) domain.Rules {
	rules := l.rules(level)
	return slices.DeleteFunc(rules, func(rule domain.Rule) bool {
		if _, err := os.Lstat(rule.Path); err == nil {
			return false
		}
		needed := rule.Path == l.home || level == protocol.SandboxWorkspaceWrite && filepath.Base(rule.Path) == "hooks"
		return !needed || os.MkdirAll(rule.Path, 0o700) != nil
	}).Mounts()
}

// variables point programs at the places where they can write.
func (l *layout) variables() []string {
	variables := []string{"TMPDIR=" + l.temp(), "TMP=" + l.temp(), "TEMP=" + l.temp(), "GOTMPDIR=" + l.temp()}
	for _, c := range l.caches {
		if c.Missing {
			variables = append(variables, c.Variable+"="+filepath.Join(l.temp(), "."+strings.ToLower(c.Variable)))
		}
	}
	return variables
}

// resolved follows links as far as the path exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}
