package adapters

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	disk "github.com/lintel/lintel/modules/disk/contract"
)

// rewrite replaces a private file, whole or not at all, while no other process does. The new content
// is made under the lock. If the file is a link, it stays one.
func rewrite(ctx context.Context, path string, content func() ([]byte, error)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*authTimeout)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", path, err)
	}
	defer lock.Close()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// The file is opened first: content may use up a token, which must then not be lost.
	draft, err := disk.NewDraft(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer draft.Discard()
	data, err := content()
	if err != nil {
		return err
	}
	if err := draft.Fill(data, disk.Synced); err != nil {
		return err
	}
	return draft.Commit(path)
}
