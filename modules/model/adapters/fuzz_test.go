package adapters_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/txtar"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

func FuzzChatStream(f *testing.F)      { fuzzStream(f, "chat") }
func FuzzResponsesStream(f *testing.F) { fuzzStream(f, "responses") }
func FuzzMessagesStream(f *testing.F)  { fuzzStream(f, "messages") }

func FuzzOllamaStream(f *testing.F) {
	f.Add([]byte(ollamaCall))
	f.Add([]byte(`{"error":"` + key + `"}`))
	fuzzStream(f, "ollama")
}

// Any stream gives a printable error without the key, or a reply that is what was shown, is fit for a history
// and can be sent back. How its bytes are split makes no difference.
func fuzzStream(f *testing.F, wire string) {
	paths, _ := filepath.Glob("testdata/" + wire + "/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(archive.Files[0].Data)
		f.Add(archive.Files[0].Data[:len(archive.Files[0].Data)/2])
	}
	f.Add([]byte(`data: {"type":"error","error":{"message":"\u001b[2J` + key + `\n"}}` + "\n\n"))
	d := directory(f, model.Settings{Model: "a/m", ContextWindow: 100_000, Providers: map[string]model.Provider{"a": {BaseURL: "http://127.0.0.1:1/v1", Wire: wire, APIKey: key}}})

	header := map[string]http.Header{"ollama": {"Content-Type": {"application/x-ndjson"}}}[wire]

	f.Fuzz(func(t *testing.T, stream []byte) {
		play := func(split func(io.Reader) io.Reader) (m model.Model, reply model.Reply, shown protocol.Message, fault string) {
			d.Transport = func(string) http.RoundTripper {
				return transport(func(*http.Request) (*http.Response, error) {
					return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(split(bytes.NewReader(stream)))}, nil
				})
			}
			ctx, giveUp := context.WithCancel(t.Context())
			defer giveUp()
			m = mustOpen(t, d, "")
			reply, err := m.Stream(ctx, ask(), func(p model.Progress) {
				if shown.Text, shown.Reasoning = shown.Text+p.Text, shown.Reasoning+p.Reasoning; p.Retry != nil && fault == "" {
					fault = p.Retry.Error.Message
					giveUp()
				}
			})
			if refusal, ok := errors.AsType[*protocol.Error](err); ok {
				fault = refusal.Message
			} else if err != nil && fault == "" {
				t.Fatalf("the error is a %T: %[1]v", err)
			}
			return m, reply, shown, fault
		}
		m, reply, shown, fault := play(iotest.DataErrReader)
		if _, again, _, faultAgain := play(iotest.OneByteReader); !reflect.DeepEqual(reply, again) || (fault == "") != (faultAgain == "") {
			t.Fatalf("whole: %+v %s\nbyte by byte: %+v %s", reply.Message, fault, again.Message, faultAgain)
		}
		if fault != "" {
			if strings.Contains(fault, key) || strings.ContainsFunc(fault, unicode.IsControl) || !utf8.ValidString(fault) {
				t.Fatalf("the error is %q", fault)
			}
			return
		}
		if got := reply.Message; got.Text != shown.Text || got.Reasoning != shown.Reasoning || !utf8.ValidString(got.Text+got.Reasoning) {
			t.Fatalf("%+v was shown of %+v", shown, got)
		}
		history, taken := []*protocol.Message{reply.Message}, map[string]bool{"": true}
		for _, call := range reply.Message.Calls {
			if taken[call.ID] || call.Name == "" || !utf8.ValidString(call.ID+call.Name+call.Arguments) {
				t.Fatalf("the calls are %+v", reply.Message.Calls)
			}
			history, taken[call.ID] = append(history, &protocol.Message{Role: protocol.RoleTool, CallID: call.ID}), true
		}
		if _, err := json.Marshal(reply.Message); err != nil {
			t.Fatal("the reply cannot be logged: ", err)
		}
		if next, err := m.Encode(ask(history...)); err != nil || !json.Valid(next) || !utf8.Valid(next) {
			t.Fatalf("the next request is %s, %v", next, err)
		}
	})
}
