package adapters

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
	server "github.com/lintel/lintel/modules/server/contract"
)

// yesHub answers every request with its operation's empty result.
type yesHub struct{ server.Hub }

type yesConn struct{ server.Conn }

func (yesHub) Connect(protocol.InitializeParams) server.Conn { return yesConn{} }

func (yesConn) Perform(_ context.Context, request server.Request, reply func(any, error)) {
	reply(reflect.New(protocol.Operations[request.Method].Result).Interface(), nil)
}

func (yesConn) Stream(ctx context.Context, _ func([]protocol.Event) error) error {
	<-ctx.Done()
	return ctx.Err()
}

func (yesConn) Submit(context.Context, string, any, any) error { return nil }

func (yesConn) Drop() {}

// In both dialects and whatever stands around it, each request gets one answer under its id, each line that
// is not JSON gets an error, and the connection goes on.
func FuzzConnection(f *testing.F) {
	for _, method := range slices.Sorted(maps.Keys(protocol.Operations)) {
		f.Add([]byte(`{"id":1,"method":"`+method+`","params":{"threadId":"T","input":[{"type":"skill","name":"n"}],"cwds":["a"]}}`), len(method)%2 == 0)
	}
	f.Add([]byte("\ufeff{\"id\":\"a\",\"method\":\"no\"}\r\n\n{\"id\":\n[1]\n{\"method\":\"note\"}\n{\"id\":2,\"result\":{}}\n{\"id\":{},\"method\":\"no\"}"), false)
	f.Add([]byte(`{"id":-1.5,"method":"turn/start","params":{"approvalPolicy":{"granular":{"rules":true}},"sandboxPolicy":{"type":"readOnly"}}}`), true)
	f.Add([]byte("{\"id\":\"\xff\",\"method\":\"thread/list\"}"), false)
	openTrace = func() *trace { return nil } // no engine is behind these messages
	s := New(yesHub{}, "", "")

	f.Fuzz(func(t *testing.T, input []byte, codex bool) {
		hello := `{"id":"first","method":"initialize","params":{"lintel":{"protocol":1}}}`
		if codex {
			hello = `{"id":"first","method":"initialize"}`
		}
		text := hello + "\n" + string(input) + "\n" + `{"id":"last","method":"thread/list"}`
		var out bytes.Buffer
		s.serve(t.Context(), newLines(strings.NewReader(text), &out), func() {})

		owed, broken := map[any]int{}, 0
		for line := range strings.Lines(strings.ToValidUTF8(text, "\uFFFD")) {
			var m struct{ ID, Method any }
			if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line != "" && !json.Valid([]byte(line)) {
				broken++
			} else if json.Unmarshal([]byte(line), &m) == nil {
				if method, _ := m.Method.(string); method != "" && isID(m.ID) {
					owed[m.ID]++
				}
			}
		}
		wentOn := false
		for line := range bytes.Lines(out.Bytes()) {
			var m struct {
				ID            json.RawMessage
				Method        string
				Result, Error any
			}
			if err := json.Unmarshal(line, &m); err != nil || !utf8.Valid(line) || m.Method == "" && (m.Result == nil) == (m.Error == nil) {
				t.Fatalf("the server said %q: %v", line, err)
			}
			var id any
			if json.Unmarshal(m.ID, &id) != nil {
				continue
			}
			if id == nil {
				broken--
			} else if left, asked := owed[id]; asked && left == 0 && m.Result != nil {
				t.Fatalf("a second answer: %s", line)
			} else if left > 0 {
				owed[id]--
			}
			wentOn = wentOn || id == "last" && m.Result != nil
		}
		if maps.DeleteFunc(owed, func(_ any, left int) bool { return left == 0 }); len(owed) > 0 || broken > 0 || !wentOn {
			t.Fatalf("%v and %d broken lines have no answer in:\n%s", owed, broken, &out)
		}
	})
}

func isID(value any) bool {
	switch value.(type) {
	case string, float64:
		return true
	}
	return false
}
