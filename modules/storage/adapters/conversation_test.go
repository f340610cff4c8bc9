package adapters_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %.600s\nwant %.600s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

func refused(t testing.TB, err error, code protocol.Code) {
	t.Helper()
	if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != code {
		t.Fatalf("got %v, want the code %s", err, code)
	}
}

func header(id string) storage.Header {
	return storage.Header{
		Thread: protocol.Thread{ID: id, Setup: protocol.Setup{Cwd: "/work", Model: "local/m"}, CreatedAt: 1_700_000_000},
		System: strings.Repeat("Be <brief>. ", 200),
		Tools:  []protocol.ToolSpec{{Name: "read_file", Description: strings.Repeat("Reads. ", 200), Schema: protocol.JSON(`{"type":"object"}`)}},
	}
}

func create(t testing.TB, store storage.Store, id string) storage.Log {
	t.Helper()
	log, _, err := store.Create(header(id))
	check(t, err)
	t.Cleanup(func() { log.Close() })
	return log
}

func open(t testing.TB, store storage.Store, id string) (storage.Log, storage.State) {
	t.Helper()
	log, state, err := store.Open(id)
	check(t, err)
	t.Cleanup(func() { log.Close() })
	return log, state
}

// turn appends a whole turn, and gives its message.
func turn(t testing.TB, log storage.Log, id, text string) *protocol.Message {
	t.Helper()
	message := &protocol.Message{Role: protocol.RoleUser, Text: text}
	for _, record := range []storage.Record{
		{Turn: &protocol.Turn{ID: id, Status: protocol.TurnInProgress}},
		{Message: message},
		{Item: &protocol.Item{ID: "item-" + id, Body: protocol.AgentMessage{Text: text}}},
		{Step: &storage.Step{Model: "model-" + id}},
		{Turn: &protocol.Turn{ID: id, Status: protocol.TurnDone}},
	} {
		record.TurnID = id
		check(t, log.Append(record))
	}
	return message
}

func texts(history []*protocol.Message) []string {
	all := []string{}
	for _, message := range history {
		all = append(all, message.Text)
	}
	return all
}

// Random turns, rewrites, rewinds, forks and restarts must agree with a model that keeps everything.
func TestConversationAgreesWithModel(t *testing.T) {
	type moment struct{ history, turns, ended []string }
	samples := []string{"", "plain", "@value:" + strings.Repeat("0", 64), "\"\\\n<é>\\", strings.Repeat("large\\\"", 4000), strings.Repeat("x", 9000), "data:a;base64,@value:"}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		store, id, name := adapters.New(t.TempDir()), "first", ""
		log := create(t, store, id)
		var history []*protocol.Message
		var turns, ended []string
		moments := map[string]moment{"": {history: []string{}}}
		pick := func() string { return append([]string{""}, ended...)[random.IntN(len(ended)+1)] }
		for step := range 120 {
			want, text := texts(history), samples[random.IntN(len(samples))]+fmt.Sprint(step)
			var state storage.State
			switch random.IntN(12) {
			default:
				turnID := fmt.Sprint("turn", step)
				history, turns, ended = append(history, turn(t, log, turnID, text)), append(turns, turnID), append(ended, turnID)
				moments[turnID] = moment{texts(history), slices.Clone(turns), slices.Clone(ended)}
				continue
			case 0, 1:
				history = slices.DeleteFunc(history, func(*protocol.Message) bool { return random.IntN(4) == 0 })
				history = slices.Insert(history, random.IntN(len(history)+1), &protocol.Message{Text: text})
				check(t, log.Append(storage.Record{Rewrite: &storage.Rewrite{Reason: "test", History: history}}))
				continue
			case 2:
				to := pick()
				var err error
				state, err = log.Rewind(to)
				check(t, err)
				want, turns = moments[to].history, slices.Clone(moments[to].turns)
				equal(t, "counted after a rewind", state.Counted, 0)
			case 3:
				thread, err := store.Read(id, false)
				check(t, err)
				name, thread.Name = text, text
				check(t, log.Append(storage.Record{Thread: &thread}))
				fallthrough
			case 4:
				check(t, log.Close())
				log, state = open(t, store, id)
			case 5:
				to, from := pick(), id
				id = fmt.Sprint("fork", step)
				check(t, store.Fork(from, to, id))
				check(t, log.Close())
				check(t, store.Delete(from))
				log, state = open(t, store, id)
				equal(t, "origin", state.Thread.ForkedFromID, from)
				if to != "" {
					want, turns, ended = moments[to].history, slices.Clone(moments[to].turns), slices.Clone(moments[to].ended)
					name = state.Thread.Name
				}
			}
			history = state.History
			equal(t, "history", texts(history), want)
			equal(t, "thread", []string{state.Thread.ID, state.Thread.Name, state.System}, []string{id, name, header(id).System})
			equal(t, "tools", state.Tools, header(id).Tools)
			if len(ended) > 0 {
				equal(t, "model", state.Model, "model-"+ended[len(ended)-1])
			}
			thread, err := store.Read(id, true)
			check(t, err)
			var read []string
			for _, turn := range thread.Turns {
				equal(t, "items", len(turn.Items), 1)
				read = append(read, turn.ID)
			}
			equal(t, "turns", read, turns)
			for _, direction := range []string{"asc", "desc"} {
				var paged []protocol.Turn
				for params := (protocol.ThreadTurnsListParams{ThreadID: id, Limit: 2, SortDirection: direction}); ; {
					page, err := store.Turns(params)
					check(t, err)
					if paged, params.Cursor = append(paged, page.Data...), page.NextCursor; params.Cursor == "" {
						break
					}
				}
				equal(t, "pages", paged, thread.Turns)
				slices.Reverse(thread.Turns)
			}
		}
		var replayed []*protocol.Message
		for record, err := range store.Records(id) {
			check(t, err)
			if record.Message != nil {
				replayed = append(replayed, record.Message)
			} else if record.Rewrite != nil {
				replayed = record.Rewrite.History
			}
		}
		equal(t, "history from the records", texts(replayed), texts(history))
	}
}
