package adapters_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// A limit on the size of files cuts a write short as a full disk does.
func TestLogGoesOnAfterFailedWrites(t *testing.T) {
	store, path, whole := written(t, func(log storage.Log) { turn(t, log, "1", "first") })
	log, _ := open(t, store, "a")
	var roomy syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: uint64(len(whole)) + 20, Max: roomy.Max}))
	large := strings.Repeat("x", 20_000)
	torn := log.Append(storage.Record{Message: &protocol.Message{Text: "torn"}})
	rewritten := log.Append(storage.Record{Rewrite: &storage.Rewrite{History: []*protocol.Message{{Text: "summary"}}}})
	repeated := storage.Record{Message: &protocol.Message{Text: large}}
	waiting := log.Append(repeated)
	_, rewound := log.Rewind("")
	synced := log.Sync()
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
	for _, err := range []error{torn, rewritten, waiting, rewound, synced} {
		if !errors.Is(err, syscall.EFBIG) {
			t.Fatal("got", err)
		}
	}

	check(t, log.Append(repeated))
	turn(t, log, "2", "second")
	check(t, log.Close())
	_, state := open(t, store, "a")
	equal(t, "history", texts(state.History), []string{"first", "torn", large, "second"})
	equal(t, "records", count(t, store, "a"), 13)
	aside, err := os.ReadFile(path + ".torn")
	check(t, err)
	equal(t, "set aside", strings.HasPrefix(string(aside), `{"n":7,"type":"messa`+"\n"), true)
}
