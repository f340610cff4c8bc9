package disk_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	disk "github.com/lintel/lintel/modules/disk/contract"
)

func TestReadFileTakesOnlyARegularFileWithinTheLimit(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "file"), []byte("four"), 0o600))
	for _, c := range []struct {
		name  string
		limit int64
		data  string
		err   error
	}{
		{"file", 4, "four", nil},
		{"file", 3, "", disk.TooLarge(3)},
		{".", 4, "", disk.ErrNotRegular},
		{"absent", 4, "", fs.ErrNotExist},
	} {
		if data, err := disk.ReadFile(filepath.Join(dir, c.name), c.limit); string(data) != c.data || !errors.Is(err, c.err) {
			t.Errorf("%+v: got %q, %v", c, data, err)
		}
	}
}

func TestReadRegularGivesTheStartOfALargeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, make([]byte, 3000), 0o600))
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	if data, err := disk.ReadRegular(file, 2048); len(data) != 2048 || err == nil || err.Error() != "it is larger than 2 KiB" {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
}
