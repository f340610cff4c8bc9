package adapters_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/adapters"
	"github.com/lintel/lintel/modules/storage/app"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

func TestPagesByItemsWhileATurnGrows(t *testing.T) {
	for size := 1; size <= 12; size++ {
		store := adapters.New(t.TempDir())
		log := create(t, store, "paged")
		var all []string
		add := func(turn string) {
			all = append(all, fmt.Sprint("item", len(all)))
			check(t, log.Append(storage.Record{TurnID: turn, Item: &protocol.Item{ID: all[len(all)-1], Body: protocol.AgentMessage{}}}))
		}
		for i, items := range []int{3, 0, 7, 1, 5} {
			turn := protocol.Turn{ID: fmt.Sprint("turn", i), Status: protocol.TurnInProgress}
			check(t, log.Append(storage.Record{TurnID: turn.ID, Turn: &turn}))
			for range items {
				add(turn.ID)
			}
			if turn.Status = protocol.TurnDone; i < 4 {
				check(t, log.Append(storage.Record{TurnID: turn.ID, Turn: &turn}))
			}
		}

		var read []string
		want := slices.Clone(all)
		for params := (protocol.ThreadTurnsListParams{ThreadID: "paged", MaxItems: size}); ; add("turn4") {
			page, err := store.Turns(params)
			check(t, err)
			before := len(read)
			for _, turn := range page.Data {
				for _, item := range slices.Backward(turn.Items) {
					read = slices.Insert(read, 0, item.ID)
				}
			}
			equal(t, "a page's items", len(read)-before, min(size, len(want)-before))
			if params.Cursor = page.NextCursor; params.Cursor == "" {
				break
			}
			if oldest := page.Data[len(page.Data)-1]; size%2 == 0 {
				params.Cursor = fmt.Sprint(oldest.ID, "/", oldest.Omitted)
			}
		}
		equal(t, "items", read, want)

		for _, bad := range []protocol.ThreadTurnsListParams{{Cursor: "turn0/4"}, {Cursor: "turn0/-1"}, {Cursor: "turn0/"}, {SortDirection: "asc", MaxItems: 1}} {
			bad.ThreadID = "paged"
			_, err := store.Turns(bad)
			refused(t, err, protocol.CodeInvalid)
		}
	}
}

// metered is a log without large values, which counts the bytes that are read of it.
type metered struct {
	*bytes.Reader
	read int
}

func (m *metered) Value(string) ([]byte, error) { return nil, nil }

func (m *metered) ReadAt(into []byte, offset int64) (int, error) {
	m.read += len(into)
	return m.Reader.ReadAt(into, offset)
}

func TestAPageOfTheNewestTurnsCostsNoMoreInALongerThread(t *testing.T) {
	home := t.TempDir()
	log := create(t, adapters.New(home), "long")
	var read []int
	for n := range 2000 {
		if turn(t, log, fmt.Sprintf("%04d", n), "words"); n != 199 && n != 1999 {
			continue
		}
		data, err := os.ReadFile(filepath.Join(home, "threads", "long.jsonl"))
		check(t, err)
		source := &metered{Reader: bytes.NewReader(data)}
		page, err := app.Reader{Source: source, Size: source.Size()}.Page(protocol.ThreadTurnsListParams{MaxItems: 10})
		check(t, err)
		equal(t, "the next page", page.NextCursor, fmt.Sprintf("%04d", n-10))
		read = append(read, source.read)
	}
	if read[1] > 2*read[0] {
		t.Errorf("ten times the turns took the bytes read from %d to %d", read[0], read[1])
	}
}
