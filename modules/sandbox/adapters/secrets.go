package adapters

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	disk "github.com/lintel/lintel/modules/disk/contract"
	git "github.com/lintel/lintel/modules/git/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// secrets follows the secret files around one thread's workspace, and the values in them.
type secrets struct {
	layout *layout
	scans  []*scan
	around []*scan           // of the checkouts, whose size must not keep commands from running
	given  domain.Redactions // from the settings and the environment

	mu       sync.Mutex
	above    map[string]listing
	files    map[string]secretFile
	replacer *strings.Replacer // nil when a file has changed
	masked   map[[2]uint64]bool
	indexes  map[string]gitIndex
}

type listing struct {
	stamp stamp
	names []string
}

// secretFile is a suspicious file as it was last read. An innocent one is remembered too.
type secretFile struct {
	stamp   stamp
	secret  bool
	content string
}

// findings are the state of the workspace at one moment.
type findings struct {
	files        []string // secret, with links resolved
	repositories []string // every .git
}

func followSecrets(l *layout, known []string) *secrets {
	s := &secrets{layout: l, given: domain.Redactions{}, above: map[string]listing{}, masked: map[[2]uint64]bool{}, indexes: map[string]gitIndex{}}
	for _, root := range l.roots {
		if root != filepath.Dir(root) {
			s.scans = append(s.scans, shareScan(root))
		}
	}
	for _, dir := range l.checkouts() {
		s.around = append(s.around, shareScan(dir))
	}
	for _, value := range known {
		s.given.Value(value)
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		s.given.Variable(name, name+"=", value)
	}
	return s
}

func (s *secrets) close() {
	for _, scan := range slices.Concat(s.scans, s.around) {
		scan.release()
	}
}

// find waits for the first scan. With an error, it still gives what it has found.
func (s *secrets) find() (now findings, err error) {
	var paths []string
	for _, scan := range s.scans {
		found, failure := scan.paths()
		paths, err = append(paths, found...), cmp.Or(err, failure)
	}
	for _, scan := range s.around {
		found, _ := scan.paths()
		paths = append(paths, slices.DeleteFunc(found, func(path string) bool { return filepath.Base(path) == ".git" })...)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	files := map[string]secretFile{}
	for _, path := range append(paths, s.neighbours()...) {
		if filepath.Base(path) == ".git" {
			now.repositories = append(now.repositories, path)
			continue
		}
		target := path
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			target = disk.Resolved(path)
		}
		if !domain.Allowed(s.layout.allowed, path) && !domain.Allowed(s.layout.allowed, target) && !files[target].secret {
			if files[target] = s.examine(path, target); files[target].secret {
				now.files = append(now.files, target)
			}
		}
	}
	if config := filepath.Join(s.layout.repository, "config"); s.layout.repository != "" { // a remote's URL may hold a token
		content, _ := readSmall(config)
		files[config] = secretFile{content: content}
	}
	if !maps.EqualFunc(files, s.files, func(a, b secretFile) bool { return a.secret == b.secret && a.content == b.content }) {
		s.replacer = nil
	}
	s.files = files
	return now, err
}

// neighbours are the suspicious files right in the folders above the workspace and in the user's home.
func (s *secrets) neighbours() (paths []string) {
	for _, dir := range s.layout.surroundings() {
		if now := stampOf(dir); now != s.above[dir].stamp {
			_, names, _ := list(dir)
			s.above[dir] = listing{now.settled(), slices.DeleteFunc(names, func(name string) bool { return name == ".git" })}
		}
		for _, name := range s.above[dir].names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// examine judges the file at target by the name under which it was found.
func (s *secrets) examine(path, target string) secretFile {
	now := stampOf(target)
	if known := s.files[target]; known.stamp == now && now != (stamp{}) {
		return known
	}
	secret, content := isSecret(path, target, s.masked[now.identity])
	return secretFile{now.settled(), secret, content}
}

// isSecret takes a file that it may not read for secret. A key in an installed package is none,
// unless it was moved there.
func isSecret(path, target string, wasMasked bool) (secret bool, content string) {
	name := filepath.Base(path)
	info, err := os.Stat(target)
	switch {
	case err != nil:
		return errors.Is(err, fs.ErrPermission), ""
	case info.IsDir(): // the scan names a folder only if it is unreadable, but a link may lead to any
		_, _, err := list(target)
		return errors.Is(err, fs.ErrPermission), ""
	case !info.Mode().IsRegular(), domain.InDependency(path) && !wasMasked && !strings.HasPrefix(name, ".env"):
		return false, ""
	}
	content, err = readSmall(target)
	if err != nil || domain.ByName(name) == domain.Secret || domain.HoldsKey(name, content) {
		return true, content
	}
	return false, ""
}

// redact knows what the last find found.
func (s *secrets) redact(text string) string {
	s.mu.Lock()
	if s.replacer == nil {
		all := maps.Clone(s.given)
		for _, file := range s.files {
			if file.secret {
				maps.Copy(all, domain.SecretsIn(file.content))
			} else {
				all.Logins(file.content)
			}
		}
		s.replacer = all.Replacer()
	}
	replacer := s.replacer
	s.mu.Unlock()
	return replacer.Replace(text)
}

// masks picks the files that git does not track, and gives the lines that keep git away from them.
// A command can put any name into git's index, so a file that was once masked counts as tracked
// only when the index holds its real content.
func (s *secrets) masks(files []string) (masks []string, exclusions string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	byTree := map[string][]string{}
	for _, path := range files {
		tree := cmp.Or(git.Top(filepath.Dir(path)), s.layout.workspace)
		byTree[tree] = append(byTree[tree], path)
	}
	for _, tree := range slices.Sorted(maps.Keys(byTree)) {
		s.indexes[tree] = s.indexes[tree].refreshed(tree, byTree[tree])
		for _, path := range byTree[tree] {
			identity := stampOf(path).identity
			if blob, tracked := s.indexes[tree].blobs[path]; tracked && (!s.masked[identity] || isBlob(blob, s.files[path].content)) {
				delete(s.masked, identity)
				continue
			}
			masks, s.masked[identity] = append(masks, path), true
			if inside, err := filepath.Rel(tree, path); err == nil && filepath.IsLocal(inside) {
				exclusions += domain.Exclusion(inside)
			}
		}
	}
	return masks, exclusions
}
