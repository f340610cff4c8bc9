//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	scripts "github.com/lintel/lintel/modules/script/adapters"
	"github.com/lintel/lintel/test/programs"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestMain(m *testing.M) {
	sandboxes.Reenter()
	scripts.Reenter()
	programs.NeedSandbox()
	os.Exit(m.Run())
}

// session is the whole engine as the program wires it, seen by one client. Only the model is a stand-in.
type session struct {
	t      *testing.T
	dir    string
	model  scripted.Server
	client protocol.Client
	thread protocol.Thread
	seen   []protocol.EventBody
}

func newSession(t *testing.T, mode protocol.Mode, replies ...scripted.Reply) *session {
	t.Helper()
	return openSession(t, mode, replies, func(opts *options, at site) (protocol.Client, func() error) {
		engine := opts.engine(at)
		return engine.Connect(), engine.Close
	})
}

// newSharedSession goes through the hub, as the TUI and the server do.
func newSharedSession(t *testing.T, mode protocol.Mode, replies ...scripted.Reply) *session {
	t.Helper()
	return openSession(t, mode, replies, func(opts *options, at site) (protocol.Client, func() error) {
		hub, stop := opts.hub(at)
		return hub.Connect(protocol.InitializeParams{Lintel: &protocol.Dialect{}}), stop
	})
}

func openSession(t *testing.T, mode protocol.Mode, replies []scripted.Reply, start func(*options, site) (protocol.Client, func() error)) *session {
	t.Helper()
	t.Setenv("LINTEL_HOME", t.TempDir())
	t.Setenv("LINTEL_LOCAL_SERVERS", "none")
	model, err := server.Start(replies...)
	must(t, err)
	opts := &options{dir: t.TempDir(), overrides: []string{"model=test/scripted", "model_context_window=200000", fmt.Sprintf("providers.test={wire: chat, base_url: %q}", model.URL())}}
	at, err := opts.site("")
	must(t, err)
	client, stop := start(opts, at)
	t.Cleanup(func() {
		must(t, stop())
		must(t, model.Close())
	})
	s := &session{t: t, dir: at.dir, model: model, client: client}
	s.thread = call(s, protocol.ThreadStart, protocol.ThreadStartParams{Opening: protocol.Opening{Setup: protocol.Setup{Mode: mode}}}).Thread
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func call[P, R any](s *session, op protocol.Op[P, R], params P) R {
	s.t.Helper()
	result, err := protocol.Call(s.t.Context(), s.client, op, params)
	must(s.t, err)
	return result
}

// next skips to the next event of type B. It fails at the end of the turn.
func next[B any](s *session) B {
	s.t.Helper()
	for {
		event, err := s.client.Next(s.t.Context())
		must(s.t, err)
		s.seen = append(s.seen, event.Body)
		if body, ok := event.Body.(B); ok {
			return body
		}
		if end, ok := event.Body.(protocol.TurnCompleted); ok {
			s.t.Fatalf("the turn ended before a %T: %+v %v", *new(B), end.Turn, end.Turn.Error)
		}
	}
}

func words(text string) []protocol.Input {
	return []protocol.Input{{Type: protocol.InputText, Text: text}}
}

func (s *session) say(text string) protocol.Turn {
	s.t.Helper()
	return call(s, protocol.TurnStart, protocol.TurnStartParams{ThreadID: s.thread.ID, Input: words(text)}).Turn
}

func (s *session) answer(decision protocol.Decision, reason string) protocol.ApprovalRequested {
	s.t.Helper()
	question := next[protocol.ApprovalRequested](s)
	call(s, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: s.thread.ID, ApprovalID: question.ID, Answer: protocol.Answer{Decision: decision, Reason: reason}})
	return question
}

func (s *session) ends(want protocol.TurnStatus) protocol.Turn {
	s.t.Helper()
	turn := next[protocol.TurnCompleted](s).Turn
	if turn.Status != want {
		s.t.Fatalf("the turn is %s (%v), want %s", turn.Status, turn.Error, want)
	}
	return turn
}

func (s *session) write(name, text string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o755))
	must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644))
}

func (s *session) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(s.dir, name))
	return err == nil
}

func use(tool string, arguments map[string]any) scripted.Call {
	encoded, _ := json.Marshal(arguments)
	return scripted.Call{Name: tool, Arguments: encoded}
}

func runs(commands ...string) (reply scripted.Reply) {
	for _, command := range commands {
		reply.Calls = append(reply.Calls, use("exec_command", map[string]any{"cmd": command}))
	}
	return reply
}

func patchesWith(sections string) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{use("apply_patch", map[string]any{"input": "*** Begin Patch\n" + sections + "\n*** End Patch"})}}
}

var done = scripted.Reply{Text: "Done."}
