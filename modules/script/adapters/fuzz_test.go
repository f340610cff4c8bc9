package adapters_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/lintel/lintel/modules/script/adapters"
	"github.com/lintel/lintel/modules/script/domain"
)

// A journal of any bytes is refused or replays to an end, and what is appended to it can be read back.
func FuzzJournal(f *testing.F) {
	const start = `{"start":{"format":1,"cwd":"/work","at":1},"script":"return 1\n"}` + "\n"
	const steps = `{"thread":"t"}
{"began":{"key":"a","title":"run a","id":1}}
{"finished":{"key":"a","title":"run a","id":1,"value":{"exit_code":0}}}
{"finished":{"key":"b","title":"run b","id":2,"error":"no"}}
{"end":{"status":"failed","error":"no"}}
`
	for _, seed := range []string{"", start, steps, start + steps + `{"thr`, start + steps + `{"script":"return 2"}` + "\n" + `{"fitted":{"dropped":[9,-1,0]}}` + "\n" + steps} {
		f.Add([]byte(seed))
	}
	journals := adapters.Journals{Home: f.TempDir(), Cwd: "/work"}
	id, err := journals.Create(domain.Record{})
	paths, _ := filepath.Glob(filepath.Join(journals.Home, "*", "*", "*", id+".jsonl"))
	if err != nil || len(paths) != 1 {
		f.Fatal(paths, err)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(paths[0], data, 0o600); err != nil {
			t.Fatal(err)
		}
		if runs, err := journals.List(); err != nil || len(runs) != 1 || runs[0].ID != id {
			t.Fatalf("listed %+v, %v", runs, err)
		}
		_, journal, history, err := journals.Open(t.Context(), id)
		if err != nil {
			return
		}
		next := domain.Record{Thread: "next"}
		if appended, closed := journal.Append(next), journal.Close(); appended != nil || closed != nil {
			t.Fatal(appended, closed)
		}
		history.Apply(next)
		if read, err := journals.Read(id); err != nil || !reflect.DeepEqual(read, history) {
			t.Fatalf("read %+v, %v; want %+v", read, err, history)
		}
		replay := domain.NewReplay(history)
		for _, step := range history.Finished {
			replay.Asked(step)
		}
		for _, step := range history.Finished {
			if reply, ok, err := replay.Next(); !ok || err != nil || !reflect.DeepEqual(reply, step.Reply) {
				t.Fatalf("replayed %+v, %v; want %+v", reply, err, step.Reply)
			}
		}
	})
}
