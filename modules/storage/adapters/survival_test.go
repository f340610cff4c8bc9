package adapters_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// written gives a store with the closed thread "a", and the path and bytes of its log.
func written(t *testing.T, write func(storage.Log)) (storage.Store, string, []byte) {
	t.Helper()
	home := t.TempDir()
	store, path := adapters.New(home), filepath.Join(home, "threads", "a.jsonl")
	log := create(t, store, "a")
	write(log)
	check(t, log.Close())
	data, err := os.ReadFile(path)
	check(t, err)
	return store, path, data
}

func count(t testing.TB, store storage.Store, id string) (records int) {
	t.Helper()
	for _, err := range store.Records(id) {
		check(t, err)
		records++
	}
	return records
}

func TestLogCutAtEveryByte(t *testing.T) {
	store, path, whole := written(t, func(log storage.Log) { turn(t, log, "1", "first") })
	for size := bytes.IndexByte(whole, '\n') + 1; size <= len(whole); size++ {
		check(t, os.WriteFile(path, whole[:size], 0o600))
		check(t, os.RemoveAll(path+".torn"))
		lines := bytes.Count(whole[:size], []byte("\n"))
		equal(t, "records before the repair", count(t, store, "a"), lines)

		log, state := open(t, store, "a")
		equal(t, "messages", len(state.History), min(lines/3, 1))
		equal(t, "unfinished", state.Unfinished != nil, lines > 1 && lines < 6)
		equal(t, "counted", state.Counted, lines/5)
		check(t, log.Append(storage.Record{Message: &protocol.Message{Text: "next"}}))
		check(t, log.Close())
		equal(t, "records", count(t, store, "a"), lines+1)
		aside, _ := os.ReadFile(path + ".torn")
		equal(t, "set aside", strings.TrimSuffix(string(aside), "\n"), string(whole[bytes.LastIndexByte(whole[:size], '\n')+1:size]))
	}
}

func TestPowerCutLosesOnlyTheRunningTurn(t *testing.T) {
	for name, ruin := range map[string]func(path string, whole []byte){
		"a hole in the log": func(path string, whole []byte) {
			check(t, os.WriteFile(path, bytes.Replace(whole, []byte("@item"), make([]byte, 5), 1), 0o600))
		},
		"an empty value": func(path string, whole []byte) {
			hash := whole[bytes.LastIndex(whole, []byte("@value:"))+7:][:64]
			check(t, os.Truncate(filepath.Join(path, "..", "..", "values", "a", string(hash)), 0))
		},
	} {
		store, path, whole := written(t, func(log storage.Log) {
			turn(t, log, "1", "first")
			check(t, log.Append(storage.Record{Turn: &protocol.Turn{ID: "2", Status: protocol.TurnInProgress}}))
			check(t, log.Append(storage.Record{Item: &protocol.Item{ID: "@item", Body: protocol.AgentMessage{Text: strings.Repeat("x", 20_000)}}}))
			check(t, log.Append(storage.Record{Message: &protocol.Message{Text: "after the damage"}}))
		})
		ruin(path, whole)
		log, state := open(t, store, "a")
		equal(t, name, append(texts(state.History), state.Unfinished.ID), []string{"first", "2"})
		check(t, log.Append(storage.Record{Turn: &protocol.Turn{ID: "2", Status: protocol.TurnInterrupted}}))
		equal(t, name, count(t, store, "a"), 8)
	}
}

func TestDamageInFinishedTurnIsReported(t *testing.T) {
	store, path, whole := written(t, func(log storage.Log) {
		turn(t, log, "1", "first")
		turn(t, log, "2", "second")
	})
	ruined := bytes.Replace(whole, []byte(`"second"`), []byte(`second"`), 1)
	check(t, os.WriteFile(path, ruined, 0o600))
	if _, _, err := store.Open("a"); err == nil || !strings.Contains(err.Error(), "record 8: damaged") {
		t.Fatal("got", err)
	}
	after, err := os.ReadFile(path)
	check(t, err)
	equal(t, "the log", after, ruined)
	check(t, store.Fork("a", "1", "b"))
	_, state := open(t, store, "b")
	equal(t, "the fork", texts(state.History), []string{"first"})
}

func TestOpenReadsOnlyWhatIsLive(t *testing.T) {
	store, path, whole := written(t, func(log storage.Log) {
		first := turn(t, log, "first", "kept")
		for i := range 300 {
			turn(t, log, fmt.Sprint(i), "dead")
		}
		check(t, log.Append(storage.Record{Rewrite: &storage.Rewrite{History: []*protocol.Message{first, turn(t, log, "last", "live")}}}))
	})
	equal(t, "copies of a message and its item", bytes.Count(whole, []byte(`"kept"`)), 2)
	ruined := bytes.ReplaceAll(whole, []byte(`"dead"`), []byte(`unreadable`))
	check(t, os.WriteFile(path, bytes.ReplaceAll(ruined, []byte("\n"), []byte("\r\n")), 0o600))
	_, state := open(t, store, "a")
	equal(t, "history", texts(state.History), []string{"kept", "live"})
}

func TestNewerLogIsRefused(t *testing.T) {
	store, path, whole := written(t, func(log storage.Log) { turn(t, log, "1", "first") })
	for _, newer := range []string{`{"header":{"version":2},"all":"else differs"}` + "\n", string(whole) + `{"n":7,"type":"novel"}` + "\n"} {
		check(t, os.WriteFile(path, []byte(newer), 0o600))
		_, _, err := store.Open("a")
		refused(t, err, protocol.CodeInvalid)
		_, err = store.Read("a", false)
		refused(t, err, protocol.CodeInvalid)
		refused(t, store.Fork("a", "", "b"), protocol.CodeInvalid)
		page, err := store.List(t.Context(), protocol.ThreadListParams{})
		check(t, err)
		equal(t, "listed with the reason", strings.Contains(page.Data[0].Preview, "Lintel"), true)
	}
	check(t, os.WriteFile(path, append(whole, `{"n":7,"type":"item","item":{"type":"novel"}}`+"\n"...), 0o600))
	_, _, err := store.Open("a")
	refused(t, err, protocol.CodeInvalid)
}

func TestALockThatOutlivesItsWriterBrieflyIsNoConflict(t *testing.T) {
	store, _, _ := written(t, func(log storage.Log) { turn(t, log, "1", "first") })
	synctest.Test(t, func(t *testing.T) {
		dying, _ := open(t, store, "a")
		time.AfterFunc(20*time.Millisecond, func() { _ = dying.Close() })
		open(t, store, "a")
	})
}

func TestOneWriter(t *testing.T) {
	store, _, _ := written(t, func(log storage.Log) { turn(t, log, "1", "first") })
	log, _ := open(t, store, "a")
	_, _, err := store.Open("a")
	refused(t, err, protocol.CodeConflict)
	_, _, err = store.Create(header("a"))
	refused(t, err, protocol.CodeConflict)
	check(t, store.Fork("a", "", "b"))
	refused(t, store.Fork("a", "", "b"), protocol.CodeConflict)
	refused(t, store.Fork("a", "absent", "c"), protocol.CodeNotFound)
	_, err = log.Rewind("absent")
	refused(t, err, protocol.CodeNotFound)

	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			if err := log.Append(storage.Record{Judged: &protocol.Judged{By: "user"}}); err != nil {
				t.Error(err)
			}
			if _, err := store.Read("a", true); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	equal(t, "records", count(t, store, "a"), 26)
}

func TestIDsAreNoPaths(t *testing.T) {
	store, _, _ := written(t, func(storage.Log) {})
	for _, id := range []string{"", ".", "..", "../threads/a", "a/../a", `..\a`, "A", "a\x00", strings.Repeat("a", 300)} {
		_, _, err := store.Open(id)
		refused(t, err, protocol.CodeNotFound)
		refused(t, store.Delete(id), protocol.CodeNotFound)
		refused(t, store.Fork("a", "", id), protocol.CodeInvalid)
	}
}

func TestImageIsStoredOnce(t *testing.T) {
	home := t.TempDir()
	store, image := adapters.New(home), bytes.Repeat([]byte{1, 2, 0xff}, 100_000)
	message := func() *protocol.Message {
		return &protocol.Message{Images: []protocol.Image{{MediaType: "image/png", Data: image}}}
	}
	input := protocol.Input{Type: protocol.InputImage, URL: "data:image/png;base64," + base64.StdEncoding.EncodeToString(image)}
	for _, id := range []string{"a", "b"} {
		log := create(t, store, id)
		check(t, log.Append(storage.Record{Item: &protocol.Item{Body: protocol.UserMessage{Content: []protocol.Input{input}}}}))
		for range 5 {
			check(t, log.Append(storage.Record{Rewrite: &storage.Rewrite{History: []*protocol.Message{message()}}}))
		}
		check(t, log.Sync())
		check(t, store.Fork(id, "", "fork-"+id))
	}
	var files []fs.FileInfo
	var size int64
	check(t, filepath.Walk(home, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && !slices.ContainsFunc(files, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }) {
			files, size = append(files, info), size+info.Size()
		}
		return err
	}))
	if size > int64(len(input.URL))+20_000 {
		t.Errorf("four threads take %d bytes for an image of %d", size, len(input.URL))
	}
	_, state := open(t, store, "fork-b")
	equal(t, "history", state.History, []*protocol.Message{message()})
}

func TestEphemeralThreadStaysOffTheDisk(t *testing.T) {
	home := t.TempDir()
	store, first := adapters.New(home), header("a")
	first.Thread.Ephemeral = true
	log, _, err := store.Create(first)
	check(t, err)
	large := strings.Repeat("x", 20_000)
	turn(t, log, "1", large)
	turn(t, log, "2", "second")
	check(t, store.Fork("a", "1", "b"))
	check(t, log.Sync())
	equal(t, "records", count(t, store, "a"), 11)
	check(t, log.Close())
	_, err = store.Read("a", false)
	refused(t, err, protocol.CodeNotFound)
	_, state := open(t, store, "b")
	equal(t, "the fork", texts(state.History), []string{large})
	entries, err := os.ReadDir(home)
	check(t, err)
	equal(t, "files", len(entries), 0)
}
