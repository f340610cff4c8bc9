package domain_test

import (
	"encoding/json"
	"errors"
	"maps"
	"testing"

	"github.com/lintel/lintel/modules/checkpoint/domain"
)

// Damaged data gives a snapshot that reads back the same, or none.
func FuzzSnapshot(f *testing.F) {
	f.Add(domain.Snapshot{Taken: 1, Entries: map[string]domain.Entry{"/a": {Skipped: true}, "/\xff": {Born: 2}}}.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		read := domain.DecodeSnapshot(data)
		if again := domain.DecodeSnapshot(read.Encode()); again.Taken != read.Taken || !maps.Equal(again.Entries, read.Entries) {
			t.Errorf("%+v reads back as %+v", read, again)
		}
	})
}

// A path of any bytes survives the journal.
func FuzzPath(f *testing.F) {
	f.Add("/a \"b\"\n\xff世")
	f.Fuzz(func(t *testing.T, name string) {
		path := domain.Path("/" + name)
		var back domain.Path
		text, err := json.Marshal(path)
		if err := errors.Join(err, json.Unmarshal(text, &back)); err != nil || back != path {
			t.Errorf("it reads back as %q, %v", back, err)
		}
		domain.ReadRecord([]byte(name))
	})
}
