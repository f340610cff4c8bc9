package adapters

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	git "github.com/lintel/lintel/modules/git/contract"
)

// format is the version of the repository's layout, as its file FORMAT states it.
const format = "1"

// repository is the folder of all notes. Its folder state is outside the history.
type repository string

// path takes a name with forward slashes.
func (r repository) path(name string) string {
	return filepath.Join(string(r), filepath.FromSlash(name))
}

// read gives no text for a file that is not there.
func (r repository) read(name string) (string, error) {
	text, err := os.ReadFile(r.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(text), err
}

// write replaces a file at one stroke, or removes it if text is empty.
func (r repository) write(name, text string) error {
	if text == "" {
		return os.RemoveAll(r.path(name))
	}
	if err := os.MkdirAll(filepath.Dir(r.path(name)), 0o700); err != nil {
		return err
	}
	draft, err := disk.NewDraft(r.path("state"))
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := draft.Fill([]byte(text), disk.Synced); err != nil {
		return err
	}
	return draft.Commit(r.path(name))
}

// exists refuses a format that it does not know.
func (r repository) exists() (bool, error) {
	text, err := r.read("FORMAT")
	if found := strings.Trim(text, "\ufeff \t\r\n"); err == nil && text != "" && found != format {
		return false, protocol.Errorf(protocol.CodeInvalid, "%s has format %.20q, and this Lintel reads %s", r, found, format)
	}
	return text != "", err
}

func (r repository) lock(name string) (*flock.Flock, error) {
	if _, err := r.exists(); err != nil {
		return nil, err
	}
	return flock.New(r.path("state/" + name + ".lock")), os.MkdirAll(r.path("state"), 0o700)
}

// alone runs work while no other process changes the repository, which it creates if need be.
func (r repository) alone(work func() error) error {
	lock, err := r.lock("repository")
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	if !r.started() {
		if _, err := r.git("init", "--quiet", "--template=", "--initial-branch=main"); err != nil {
			return err
		}
		if err := errors.Join(r.write(".gitignore", "/state/\n"), r.write("FORMAT", format+"\n")); err != nil {
			return err
		}
		if _, err := r.commit("Start the notes", []string{".gitignore", "FORMAT"}); err != nil {
			return err
		}
	}
	return work()
}

// started reports whether there is a first commit.
func (r repository) started() bool {
	_, err := r.git("rev-parse", "--verify", "--quiet", "HEAD")
	return err == nil
}

// commit records the named files as they are, and gives the change's id.
func (r repository) commit(message string, names []string) (string, error) {
	if _, err := r.git(append([]string{"update-index", "--add", "--remove", "--"}, names...)...); err != nil {
		return "", err
	}
	if _, err := r.git("commit", "--quiet", "--allow-empty", "--message", message); err != nil {
		// What stays in git's index would slip into the next change, which may be another project's.
		_, undone := r.git("reset", "--quiet")
		return "", errors.Join(err, undone)
	}
	id, err := r.git("rev-parse", "--short", "HEAD")
	return strings.TrimSpace(id), err
}

// git knows nothing of the user's configuration, hooks, identity or GIT_ variables. It is never
// interrupted, since that would leave its lock files behind.
func (r repository) git(args ...string) (string, error) {
	options := []string{"--git-dir=" + r.path(".git"), "--work-tree=" + string(r), "--literal-pathspecs"}
	for _, setting := range []string{
		"core.excludesFile=" + os.DevNull, "core.attributesFile=" + os.DevNull, "core.quotePath=false",
		"core.fsync=committed", "gc.autoDetach=false", "maintenance.autoDetach=false", "user.name=Lintel", "user.email=lintel@localhost",
	} {
		options = append(options, "-c", setting)
	}
	env := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1"}
	out, err := git.Runner{Dir: string(r), Options: options, Env: env, Heed: git.Nothing}.Output(context.Background(), args...)
	if err != nil {
		return "", fmt.Errorf("in %s: %w", r, err)
	}
	return string(out), nil
}
