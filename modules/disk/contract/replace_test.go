package disk_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	disk "github.com/lintel/lintel/modules/disk/contract"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectAlone(t *testing.T, path, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(data) != want || len(entries) != 1 {
		t.Errorf("got %q among %v, want %q alone", data, entries, want)
	}
}

func TestReplaceLeavesOnePrivateFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "file")
	for content, durability := range map[string]disk.Durability{"a long text": disk.Synced, "short": disk.Unsynced} {
		must(t, disk.Replace(path, []byte(content), durability))
		expectAlone(t, path, content)
		info, err := os.Stat(path)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("the mode is %v", info.Mode())
		}
	}
}

func TestAFailedReplaceLeavesNoDraft(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "taken", "inner"), 0o700))
	err := disk.Replace(filepath.Join(dir, "taken"), []byte("new"), disk.Synced)
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) != 1 {
		t.Errorf("got %v, and the folder holds %v", err, entries)
	}
}

func TestOnlyACommittedDraftChangesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	for _, want := range []string{"old", "new"} {
		draft, err := disk.NewDraft(filepath.Dir(path))
		must(t, err)
		must(t, draft.Fill([]byte("new"), disk.Synced))
		if want == "new" {
			must(t, draft.Commit(path))
		}
		draft.Discard()
		expectAlone(t, path, want)
	}
}

func TestReplaceOutlastsAReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "file")
		must(t, os.WriteFile(path, []byte("old"), 0o600))
		reader, err := os.Open(path)
		must(t, err)
		defer reader.Close()
		defer time.AfterFunc(time.Second, func() { reader.Close() }).Stop()
		must(t, disk.Replace(path, []byte("new"), disk.Unsynced))
		expectAlone(t, path, "new")
	})
}
