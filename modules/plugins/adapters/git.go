package adapters

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	git "github.com/lintel/lintel/modules/git/contract"
	"github.com/lintel/lintel/modules/plugins/domain"
)

// clone unpacks one commit of a repository, and gives its id. Nothing is checked out, so no filter or hook runs.
func (b *bench) clone(ctx context.Context, source domain.Source, into *folder) (commit string, err error) {
	repository, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return "", err
	}
	var complaints bytes.Buffer
	runner := git.Runner{Dir: repository, Options: []string{"--git-dir", repository, "-c", "maintenance.auto=false"}, Env: []string{"GIT_ALLOW_PROTOCOL=https:http:ssh:git:file"}}
	command := func(args ...string) *exec.Cmd {
		cmd := runner.Command(ctx, args...)
		cmd.Stderr, cmd.WaitDelay = &complaints, time.Second
		return cmd
	}
	defer func() {
		if said := strings.TrimSpace(strings.ReplaceAll(complaints.String(), source.Location, "it")); err != nil && said != "" {
			err = fmt.Errorf("git: %s", shown(strings.Join(strings.Fields(said), " ")))
		}
	}()
	// These attributes keep the repository's own from leaving files out or rewriting them.
	err = errors.Join(command("init", "--quiet", "--bare", "--template=").Run(), os.Mkdir(filepath.Join(repository, "info"), 0o700),
		os.WriteFile(filepath.Join(repository, "info", "attributes"), []byte("* -export-ignore -export-subst -filter -text -ident -working-tree-encoding\n"), 0o600))
	if err != nil {
		return "", err
	}
	if err := b.onRecord(source.Host(), command("fetch", "--quiet", "--depth=1", "--no-tags", "--", source.Location, cmp.Or(source.Ref, "HEAD")).Run); err != nil {
		return "", err
	}
	id, err := command("rev-parse", "FETCH_HEAD^{commit}").Output()
	if err != nil {
		return "", err
	}
	complaints.Reset()
	archive := command("archive", "--format=tar", "FETCH_HEAD")
	stream, err := archive.StdoutPipe()
	if err == nil {
		err = archive.Start()
	}
	if err != nil {
		return "", err
	}
	if err := into.untar(stream); err != nil {
		_, _ = archive.Process.Kill(), archive.Wait() // the first error is the cause
		return "", err
	}
	_, _ = io.Copy(io.Discard, stream) // the padding; Wait reports a failure
	return strings.TrimSpace(string(id)), archive.Wait()
}

// errand is a transport that has another program make the connection.
type errand func() error

func (run errand) RoundTrip(*http.Request) (*http.Response, error) {
	if err := run(); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

// onRecord notes that git reached a host. Git connects by itself, with the user's own credentials, so the
// record has no count of bytes.
func (b *bench) onRecord(host string, run errand) error {
	if host == "" {
		return run()
	}
	response, err := b.Audited(run).RoundTrip(&http.Request{URL: &url.URL{Host: host}})
	if err != nil {
		return err
	}
	return response.Body.Close()
}
