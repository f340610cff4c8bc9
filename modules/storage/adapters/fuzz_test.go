package adapters_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// Whatever a log holds, reading changes none of it. If it opens, it can be written and opened again with the
// same history, and each of its bytes is still in it or has been set aside.
func FuzzLog(f *testing.F) {
	home := f.TempDir()
	store, path := adapters.New(home), filepath.Join(home, "threads", "a.jsonl")
	log := create(f, store, "a")
	seed := func() {
		data, err := os.ReadFile(path)
		check(f, err)
		f.Add(data)
		f.Add(data[:len(data)-9])
	}
	first := turn(f, log, "1", "first")
	seed()
	check(f, log.Append(storage.Record{Rewrite: &storage.Rewrite{History: []*protocol.Message{{Text: "summary"}, first}}}))
	seed()
	turn(f, log, "2", "second")
	_, err := log.Rewind("1")
	check(f, err)
	check(f, log.Append(storage.Record{Thread: &protocol.Thread{ID: "a", Name: "named"}}))
	seed()
	check(f, log.Close())

	f.Fuzz(func(t *testing.T, data []byte) {
		check(t, os.WriteFile(path, data, 0o600))
		check(t, os.RemoveAll(path+".torn"))
		_, _ = store.Read("a", true)
		_, _ = store.Turns(protocol.ThreadTurnsListParams{ThreadID: "a", Limit: 1})
		for range store.Records("a") {
			continue
		}
		log, state, refusal := store.Open("a")
		now, err := os.ReadFile(path)
		check(t, err)
		if equal(t, "the log after reading", string(now), string(data)); refusal != nil {
			return
		}
		check(t, log.Append(storage.Record{Message: &protocol.Message{Text: "next"}}))
		check(t, log.Close())

		_, again := open(t, store, "a")
		equal(t, "history", texts(again.History), append(texts(state.History), "next"))
		now, err = os.ReadFile(path)
		check(t, err)
		aside, _ := os.ReadFile(path + ".torn")
		kept := now[:bytes.LastIndexByte(now[:len(now)-1], '\n')+1]
		equal(t, "what is kept and set aside", string(kept)+string(bytes.TrimSuffix(aside, []byte("\n"))), string(data))
	})
}
