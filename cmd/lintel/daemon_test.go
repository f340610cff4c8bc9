//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
	rpc "github.com/lintel/lintel/modules/server/adapters"
	server "github.com/lintel/lintel/modules/server/contract"
	models "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// testDaemon is the server as the program wires it. Only the model is a stand-in.
type testDaemon struct {
	t       *testing.T
	ctx     context.Context
	opts    *options
	at      site
	hub     server.Hub
	address string
	stop    func()
}

func newTestDaemon(t *testing.T, scheme string, script scripted.Script) *testDaemon {
	t.Helper()
	home, err := os.MkdirTemp("", "l") // a socket's path must be short
	must(t, err)
	t.Setenv("LINTEL_HOME", home)
	model, err := models.Serve(script)
	must(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	d := &testDaemon{t: t, ctx: ctx, opts: &options{dir: t.TempDir(), overrides: []string{
		"model=test/scripted", "mode=build", "model_context_window=2000000", fmt.Sprintf("providers.test={wire: chat, base_url: %q}", model.URL()),
	}}}
	d.at, err = d.opts.site("")
	must(t, err)
	d.listen(scheme)
	t.Cleanup(func() {
		d.stop()
		cancel()
		must(t, errors.Join(model.Close(), os.RemoveAll(home)))
	})
	return d
}

func (d *testDaemon) listen(address string) {
	hub, stop := d.opts.hub(d.at)
	ctx, cancel := context.WithCancel(d.ctx)
	log, logged := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- rpc.New(hub, d.at.home, d.at.dir).Listen(ctx, address, logged, stop)
		logged.Close()
	}()
	line, err := bufio.NewReader(log).ReadString('\n')
	if err != nil {
		d.t.Fatal(<-ended)
	}
	d.hub, d.address = hub, strings.TrimSpace(line[strings.LastIndex(line, " "):])
	d.stop = func() {
		cancel()
		must(d.t, <-ended)
	}
}

func (d *testDaemon) dial(address string, options client.Options) *client.Client {
	d.t.Helper()
	c, err := client.Dial(d.ctx, address, options)
	must(d.t, err)
	d.t.Cleanup(func() { must(d.t, c.Close()) })
	return c
}

func (d *testDaemon) remote(device string) *viewer {
	return &viewer{d: d, client: rpc.Traced(d.dial(d.address, client.Options{Device: device}))}
}

func (d *testDaemon) embedded() *viewer {
	c := d.hub.Connect(protocol.InitializeParams{ClientInfo: protocol.ClientInfo{Name: "embedded"}})
	return &viewer{d: d, client: c}
}

func (d *testDaemon) has(name string) bool {
	_, err := os.Stat(filepath.Join(d.at.dir, name))
	return err == nil
}

// viewer is what a front end makes of a thread's events. It reports any that cannot follow the others.
type viewer struct {
	d      *testDaemon
	client protocol.Client

	id        string
	turns     []protocol.Turn
	lease     protocol.Lease
	questions []string
	seq       int64
	drops     int
	snapshots int
}

func viewerCall[P, R any](v *viewer, op protocol.Op[P, R], params P) R {
	v.d.t.Helper()
	result, err := protocol.Call(v.d.ctx, v.client, op, params)
	must(v.d.t, err)
	return result
}

func viewerRefused[P, R any](v *viewer, code protocol.Code, op protocol.Op[P, R], params P) {
	v.d.t.Helper()
	_, err := protocol.Call(v.d.ctx, v.client, op, params)
	if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != code {
		v.d.t.Fatalf("%s gave %v, want %s", op.Method, err, code)
	}
}

func (v *viewer) start() *viewer {
	v.id = viewerCall(v, protocol.ThreadStart, protocol.ThreadStartParams{}).Thread.ID
	return v
}

func (v *viewer) join(id string) *viewer {
	v.id, v.turns = id, viewerCall(v, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: id}).Thread.Turns
	return v
}

func (v *viewer) say(text string) string {
	return viewerCall(v, protocol.TurnStart, protocol.TurnStartParams{ThreadID: v.id, Input: words(text)}).Turn.ID
}

func (v *viewer) yes() protocol.ApprovalAnswerParams {
	return protocol.ApprovalAnswerParams{ThreadID: v.id, ApprovalID: v.questions[0], Answer: protocol.Answer{Decision: protocol.Accept}}
}

func (v *viewer) asked() bool { return len(v.questions) > 0 }

func (v *viewer) finished(turns int) func() bool {
	return func() bool { return len(v.turns) >= turns && v.turns[turns-1].Status != protocol.TurnInProgress }
}

func (v *viewer) until(reached func() bool) {
	v.d.t.Helper()
	for !reached() {
		event, err := v.client.Next(v.d.ctx)
		must(v.d.t, err)
		v.apply(event)
	}
}

func (v *viewer) apply(event protocol.Event) {
	_, synced := event.Body.(protocol.Synced)
	if event.Seq != 0 {
		if event.Seq < v.seq || event.Seq == v.seq && !synced {
			v.d.t.Errorf("event %d follows %d: %+v", event.Seq, v.seq, event.Body)
		}
		v.seq = event.Seq
	}
	switch body := event.Body.(type) {
	case protocol.LinkChanged:
		if body.Up {
			v.drops++
		}
	case protocol.Snapshot:
		v.turns, v.questions, v.lease = body.Thread.Turns, nil, protocol.Lease{}
		v.snapshots++
	case protocol.LeaseChanged:
		v.lease = body.Lease
	case protocol.ApprovalRequested:
		v.questions = append(v.questions, body.ID)
	case protocol.ApprovalResolved:
		v.questions = slices.DeleteFunc(v.questions, func(id string) bool { return id == body.ApprovalID })
	case protocol.TurnStarted:
		v.turns = append(v.turns, body.Turn)
	case protocol.TurnCompleted:
		turn := &v.turns[len(v.turns)-1]
		body.Turn.Items, v.lease = turn.Items, protocol.Lease{}
		*turn = body.Turn
	case protocol.ItemStarted:
		turn := &v.turns[len(v.turns)-1]
		turn.Items = append(turn.Items, body.Item)
	case protocol.MessageDelta:
		item := v.item(body.ItemID)
		item.Body = protocol.AgentMessage{Text: item.Body.(protocol.AgentMessage).Text + body.Delta}
	case protocol.ItemCompleted:
		item := v.item(body.Item.ID)
		if streamed, ok := item.Body.(protocol.AgentMessage); ok && streamed.Text != body.Item.Body.(protocol.AgentMessage).Text {
			v.d.t.Errorf("the deltas, of %d bytes, do not add up to the message", len(streamed.Text))
		}
		*item = body.Item
	}
}

func (v *viewer) item(id string) *protocol.Item {
	items := v.turns[len(v.turns)-1].Items
	return &items[slices.IndexFunc(items, func(item protocol.Item) bool { return item.ID == id })]
}
