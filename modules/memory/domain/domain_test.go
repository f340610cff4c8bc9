package domain_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	memory "github.com/lintel/lintel/modules/memory/contract"
	"github.com/lintel/lintel/modules/memory/domain"
)

func TestSecrets(t *testing.T) {
	filler := strings.Repeat("aB3", 15)
	for _, text := range []string{
		"sk-" + filler, "sk-ant-api03-" + filler, "ghp_" + filler, "AIza" + filler, "xoxb-1" + filler, "eyJ" + filler + ".eyJ" + filler + "." + filler,
		"-----BEGIN OPENSSH PRIVATE KEY-----", "postgres://app:hunter@db/shop", "redis://:123456@cache", "DB_PASSWORD=hunter2000",
		"the staging password is `hunter2`", `"api_key": "` + filler + `"`, "Authorization: Bearer " + filler,
	} {
		if domain.Secret("Use "+text, strings.Clone) == "" {
			t.Errorf("%q passes", text)
		}
	}
	for _, text := range []string{
		"The token is in $S3_TOKEN", "secret: S3_SECRET_KEY", "The password is rotated monthly", "postgres://app:${PASSWORD}@db/shop", "token: ~/.config/s3/token",
		"task-scheduling-and-retry-policies", "sk-learn-is-pinned-to-an-old-version", "commit 0123456789abcdef0123456789abcdef01234567", "ssh://git@host:2222/shop",
	} {
		if kind := domain.Secret(text, strings.Clone); kind != "" {
			t.Errorf("%q is taken for %s", text, kind)
		}
	}
}

func TestANoteReadsBackHoweverItIsSaved(t *testing.T) {
	for _, description := range []string{"Plain", "no", "1.10", "null", `a: "b" # c`, "- [[x]] {y}", "--- 'z", "日本語", `C:\new`, "@team", "? what", "~", "👩\u200d💻 \ue000"} {
		note, err := domain.NewNote(domain.Draft{Name: "../Größe.md", Type: "user", Description: description, Body: "one\n---\ntwo"}, "t1", "t2", "t1")
		if err != nil || note.Name != "größe" || len(note.Threads) != 2 {
			t.Fatalf("%+v, %v", note, err)
		}
		clean := note.File().Text
		for _, text := range []string{
			clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "\n" + strings.TrimSpace(clean),
			strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, " ", "\u00a0"),
		} {
			if got, err := domain.Parse(memory.File{Name: note.Name, Text: text}); err != nil || !reflect.DeepEqual(got, note) {
				t.Errorf("%q gives %+v, %v", text, got, err)
			}
		}
	}
	notes, faults := domain.ParseAll([]memory.File{{Name: "bare", Text: "# Use tabs\nAlways."}, {Name: "open", Text: "---\ntype: user"}})
	if domain.Index(notes, 100) != "- [[bare]] (project) Use tabs\n" || len(faults) != 1 || !strings.Contains(faults[0], "open.md") {
		t.Errorf("%+v, %q", notes, faults)
	}
}

func TestBadDrafts(t *testing.T) {
	for cause, draft := range map[string]domain.Draft{
		"name":        {Name: "MEMORY", Type: "user", Description: "x"},
		"type":        {Name: "a", Type: "order", Description: "x"},
		"description": {Name: "a", Type: "user"},
		"body":        {Name: "a", Type: "user", Description: "x", Body: strings.Repeat("x", 4001)},
		"invisible":   {Name: "a", Type: "user", Description: "x\U000e0041"},
	} {
		if _, err := domain.NewNote(draft); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}

func TestTheIndexIsBoundedAndTheRestIsFound(t *testing.T) {
	var notes []domain.Note
	for i := range 400 {
		notes = append(notes, domain.Note{Draft: domain.Draft{Name: fmt.Sprint("n", i), Type: "project", Description: "A fact"}})
	}
	last := domain.Note{Draft: domain.Draft{Name: "who", Type: "user", Description: "A vet", Body: "See [[N399|the last]]."}}
	notes = append(notes, last)
	index := domain.Index(notes, 1000)
	if len(index) > 1000 || !strings.HasPrefix(index, "- [[who]]") || !strings.Contains(index, fmt.Sprintf("and %d more", 402-strings.Count(index, "\n"))) {
		t.Error(index)
	}
	if found := domain.Search(notes, "N398, absent"); len(found) != 1 || found[0].Name != "n398" {
		t.Errorf("found %+v", found)
	}
	if !strings.Contains(domain.Named(notes, "who"), "- [[n399]]") || !strings.Contains(domain.Named(notes, "n399"), "- [[who]]") {
		t.Error("a link does not show from both ends")
	}
}
