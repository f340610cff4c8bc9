//go:build bench

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// appServer is either program's app-server, driven in Codex's dialect.
type appServer struct {
	b   *testing.B
	cmd *exec.Cmd
	in  io.WriteCloser
	out *json.Decoder
}

type appMessage struct {
	Method string
	Error  json.RawMessage
	Result struct {
		Thread                struct{ ID string }
		SessionID, StopReason string
	}
	Params struct {
		ThreadID, Delta string
		Turn            struct{ Status string }
	}
}

// speaking starts a command that takes JSON-RPC on its standard input.
func (a *agent) speaking(command string) *appServer {
	s := &appServer{b: a.b, cmd: a.command(command)}
	in, err := s.cmd.StdinPipe()
	must(a.b, err)
	out, err := s.cmd.StdoutPipe()
	must(a.b, err)
	must(a.b, s.cmd.Start())
	s.in, s.out = in, json.NewDecoder(bufio.NewReader(out))
	return s
}

func (a *agent) appServer() *appServer {
	s := a.speaking("app-server")
	s.call(`{"id":0,"method":"initialize","params":{"clientInfo":{"name":"bench","version":"1"}}}`)
	s.send(`{"method":"initialized"}`)
	return s
}

func (s *appServer) send(message string) {
	_, err := fmt.Fprintln(s.in, message)
	must(s.b, err)
}

func (s *appServer) read() (m appMessage) {
	if must(s.b, s.out.Decode(&m)); m.Error != nil {
		s.b.Fatalf("%s: %s", s.cmd.Path, m.Error)
	}
	return m
}

func (s *appServer) call(message string) appMessage {
	for s.send(message); ; {
		if m := s.read(); m.Method == "" {
			return m
		}
	}
}

func (s *appServer) startThread(n int) string {
	return s.call(fmt.Sprintf(`{"id":"thread%d","method":"thread/start","params":{}}`, n)).Result.Thread.ID
}

func (s *appServer) startTurn(id string) {
	s.send(fmt.Sprintf(`{"id":%q,"method":"turn/start","params":{"threadId":%[1]q,"input":[{"type":"text","text":"Count."}]}}`, id))
}

func (s *appServer) stop() {
	must(s.b, s.in.Close())
	for s.out.Decode(new(any)) == nil {
	}
	must(s.b, s.cmd.Wait())
}

// BenchmarkServerStart is the time from launch to a started thread.
func BenchmarkServerStart(b *testing.B) {
	measure := func(a *agent) func() float64 {
		a.serve(answers)
		return func() float64 {
			began := time.Now()
			s := a.appServer()
			defer s.stop()
			s.startThread(0)
			return ms(time.Since(began))
		}
	}
	lintel, codex := agents(b)
	compare(b, "ms", 15, measure(lintel), measure(codex))
}

// BenchmarkServerThreads has 100 threads stream 2,000 numbered words each, all at once, and checks that
// each client's text is whole and in order.
func BenchmarkServerThreads(b *testing.B) {
	const threads, words = 100, 2000
	var text strings.Builder
	for n := range words {
		fmt.Fprintf(&text, "%05d ", n)
	}
	measure := func(a *agent) (took, memory float64) {
		var waiting atomic.Int32
		all := make(chan struct{})
		a.serve(scripted.Script{Forget: true, Answer: func(scripted.Request) scripted.Reply {
			if waiting.Add(1) == threads {
				close(all)
			}
			return scripted.Reply{Text: text.String(), Deltas: words, Gate: all}
		}})
		s := a.appServer()
		defer s.stop()
		began, got := time.Now(), map[string]*strings.Builder{}
		for n := range threads {
			got[s.startThread(n)] = &strings.Builder{}
		}
		for id := range got {
			s.startTurn(id)
		}
		for len(got) > 0 {
			switch m := s.read(); m.Method {
			case "item/agentMessage/delta":
				got[m.Params.ThreadID].WriteString(m.Params.Delta)
			case "turn/completed":
				if streamed := got[m.Params.ThreadID].String(); streamed != text.String() || m.Params.Turn.Status != "completed" {
					b.Fatalf("%s: a turn is %s, with %d of %d bytes", a.program, m.Params.Turn.Status, len(streamed), text.Len())
				}
				delete(got, m.Params.ThreadID)
			}
		}
		return ms(time.Since(began)), peakMemory(b, s.cmd.Process.Pid)
	}
	lintel, codex := agents(b)
	took, memory := measure(lintel)
	peerTook, peerMemory := measure(codex)
	report(b, "ms", took, peerTook)
	report(b, "MB", memory, peerMemory)
}
