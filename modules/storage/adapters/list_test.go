package adapters_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/adapters"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

func list(t testing.TB, store storage.Store, params protocol.ThreadListParams) (ids, cursor string) {
	t.Helper()
	page, err := store.List(t.Context(), params)
	check(t, err)
	for _, thread := range page.Data {
		ids += thread.ID + " "
	}
	return strings.TrimSpace(ids), page.NextCursor
}

func finds(t testing.TB, store storage.Store, words, want string) {
	t.Helper()
	ids, _ := list(t, store, protocol.ThreadListParams{SearchTerm: words})
	equal(t, fmt.Sprintf("search for %q", words), ids, want)
}

func amend(t testing.TB, log storage.Log, id string, change func(*protocol.Thread)) {
	t.Helper()
	thread := header(id).Thread
	change(&thread)
	check(t, log.Append(storage.Record{Thread: &thread}))
}

func TestListFollowsTheLogs(t *testing.T) {
	store := adapters.New(filepath.Join(t.TempDir(), "a home?#%20"))
	finds(t, store, "", "")
	logs := map[string]storage.Log{}
	for _, id := range []string{"a", "b", "c", "elsewhere", "archived", "subagent"} {
		logs[id] = create(t, store, id)
		turn(t, logs[id], "1", "hello")
	}
	create(t, store, "no-turn")
	amend(t, logs["elsewhere"], "elsewhere", func(thread *protocol.Thread) { thread.Cwd = "/other" })
	amend(t, logs["archived"], "archived", func(thread *protocol.Thread) { thread.Archived = true })
	amend(t, logs["subagent"], "subagent", func(thread *protocol.Thread) { thread.ParentThreadID = "a" })
	finds(t, store, "", "elsewhere c b a")
	ids, _ := list(t, store, protocol.ThreadListParams{Archived: true})
	equal(t, "archived", ids, "archived")

	turn(t, logs["a"], "2", "again")
	amend(t, logs["b"], "b", func(thread *protocol.Thread) { thread.Name = "a name is no use" })
	ids, cursor := list(t, store, protocol.ThreadListParams{Cwd: "/work", Limit: 2})
	equal(t, "first page", ids, "a c")
	turn(t, create(t, store, "newer"), "1", "hello")
	ids, cursor = list(t, store, protocol.ThreadListParams{Cwd: "/work", Limit: 2, Cursor: cursor})
	equal(t, "last page", []string{ids, cursor}, []string{"b", ""})

	for _, params := range []protocol.ThreadListParams{{Cursor: "x"}, {Limit: -1}} {
		_, err := store.List(t.Context(), params)
		refused(t, err, protocol.CodeInvalid)
	}
}

func TestSearch(t *testing.T) {
	store := adapters.New(t.TempDir())
	latin := create(t, store, "latin")
	turn(t, latin, "1", `Fix the Café's parser NEAR parse_line("x") AND NOT more`)
	turn(t, create(t, store, "cjk"), "1", "请修复数据库连接，データベースを直す。한국어를 parser")
	for words, want := range map[string]string{
		"parser": "cjk latin", "PARS fix": "latin", "cafe": "latin", "cafe\u0301": "latin", "ｐａｒｓｅｒ 修复": "cjk",
		"库": "cjk", "连接": "cjk", "接连": "", "データヘ\u3099ース": "cjk", "한국": "cjk", "fix 连接": "",
		`parse_line("x")`: "latin", "AND NOT NEAR": "latin", "fix OR absent": "", `"fix`: "latin", "-fix ++": "latin",
		"text:fix": "", "*": "", "'; DROP TABLE threads; --": "", "fix\x00": "latin", "\xff fix": "latin",
	} {
		finds(t, store, words, want)
	}

	turn(t, latin, "2", strings.Repeat("filler ", 50_000)+"needle")
	amend(t, latin, "latin", func(thread *protocol.Thread) { thread.Name = "alpha" })
	finds(t, store, "fix needle alpha", "latin")
	amend(t, latin, "latin", func(thread *protocol.Thread) { thread.Name = "beta" })
	finds(t, store, "alpha", "")
	finds(t, store, "beta needle", "latin")
}

func TestIndexSurvives(t *testing.T) {
	home := t.TempDir()
	store, path := adapters.New(home), filepath.Join(home, "index-1.sqlite")
	turn(t, create(t, store, "a"), "1", "apples")
	turn(t, create(t, store, "b"), "1", "pears")
	finds(t, store, "apples", "a")
	whole, err := os.ReadFile(path)
	check(t, err)
	ruins := [][]byte{nil, []byte("not a database"), whole[:len(whole)/2]}
	for page := 0; page < len(whole); page += 4096 {
		ruin := bytes.Clone(whole)
		_, _ = rand.NewChaCha8([32]byte{byte(page >> 12)}).Read(ruin[page : page+4096])
		ruins = append(ruins, ruin)
	}
	for _, ruin := range ruins {
		check(t, os.WriteFile(path, ruin, 0o600))
		finds(t, store, "", "b a")
		finds(t, store, "apples", "a")
	}
	check(t, os.Remove(path))
	finds(t, store, "pears", "b")

	check(t, os.Remove(filepath.Join(home, "index.lock")))
	check(t, os.Mkdir(filepath.Join(home, "index.lock"), 0o700))
	turn(t, create(t, store, "c"), "1", "pears without a shared index")
	finds(t, store, "pears", "c b")
}

func TestSearchNoticesAReplacedLog(t *testing.T) {
	store := adapters.New(t.TempDir())
	log := create(t, store, "a")
	turn(t, log, "1", "apples")
	finds(t, store, "apples", "a")
	thread, err := store.Read("a", false)
	check(t, err)
	check(t, log.Close())
	check(t, os.Remove(thread.Path))
	turn(t, create(t, store, "a"), "1", "pears, and more than before")
	finds(t, store, "apples", "")
	finds(t, store, "pears", "a")
}

func TestDeleteLeavesNothing(t *testing.T) {
	home := t.TempDir()
	store := adapters.New(home)
	const secret = "zebrafish"
	check(t, create(t, store, "unused").Close())
	check(t, store.Delete("unused"))
	if _, err := os.Stat(filepath.Join(home, "index.lock")); err == nil {
		t.Error("deleting an unused thread touched the index")
	}
	kept, doomed, child := create(t, store, "kept"), create(t, store, "doomed"), create(t, store, "child")
	shared := strings.Repeat("shared ", 5000)
	turn(t, doomed, "1", strings.Repeat(secret+" ", 5000))
	turn(t, doomed, "2", shared)
	amend(t, doomed, "doomed", func(thread *protocol.Thread) { thread.Name = secret })
	check(t, doomed.Sync())
	turn(t, kept, "1", shared)
	turn(t, child, "1", secret)
	amend(t, child, "child", func(thread *protocol.Thread) { thread.ParentThreadID, thread.Preview = "doomed", secret })
	check(t, os.MkdirAll(filepath.Join(home, "output", "doomed"), 0o700))
	check(t, os.WriteFile(filepath.Join(home, "output", "doomed", "1"), []byte(secret), 0o600))
	finds(t, store, secret, "doomed")

	refused(t, store.Delete("doomed"), protocol.CodeConflict)
	for _, log := range []storage.Log{kept, doomed, child} {
		check(t, log.Close())
	}
	check(t, store.Delete("doomed"))
	refused(t, store.Delete("doomed"), protocol.CodeNotFound)
	check(t, filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(secret[1:])) {
			t.Errorf("%s still holds the thread's text", path)
		}
		return err
	}))
	_, state := open(t, store, "kept")
	equal(t, "the other thread", texts(state.History), []string{shared})
	finds(t, store, "shared", "kept")
}

func TestATerminalGetsShortRows(t *testing.T) {
	const id = "01a2d640-0000-7000-8000-0123456789ab"
	home, title := t.TempDir(), strings.Repeat("größer ", 30)
	store := adapters.New(home)
	log := create(t, store, id)
	turn(t, log, "1", "hello")
	amend(t, log, id, func(thread *protocol.Thread) { thread.Name = title })
	var out strings.Builder
	check(t, adapters.Console{Store: store, Out: &out, Terminal: true}.List(t.Context(), protocol.ThreadListParams{Cwd: "/work"}, false))
	row := strings.TrimSpace(out.String())
	equal(t, "the row fits, and is marked as cut", len([]rune(row)) < 80 && strings.HasSuffix(row, "…"), true)
	found, err := adapters.Resolve(home, strings.Fields(row)[0])
	check(t, err)
	equal(t, "what the short id names", found, id)
}
