package adapters_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/adapters"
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
