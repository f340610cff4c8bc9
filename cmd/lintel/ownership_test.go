//go:build linux

package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func playing(replies ...scripted.Reply) scripted.Script { return scripted.Script{Replies: replies} }

func TestObserversMustTakeOver(t *testing.T) {
	d := newTestDaemon(t, "ws://127.0.0.1:0", playing(runs("touch made"), done))
	terminal := d.embedded().start()
	turn := terminal.say("Make it.")
	terminal.until(terminal.asked)

	phone := d.remote("phone").join(terminal.id)
	phone.until(phone.asked)
	if l := phone.lease; l.Mine || l.Client != "embedded" || l.RunID != turn || l.TraceID == "" || l.Host == "" {
		t.Fatalf("the observer sees %+v", l)
	}
	observes := func(v *viewer) {
		t.Helper()
		yolo := protocol.Setup{Mode: protocol.ModeYolo}
		viewerRefused(v, protocol.CodeConflict, protocol.ApprovalAnswer, v.yes())
		viewerRefused(v, protocol.CodeConflict, protocol.TurnSteer, protocol.TurnSteerParams{ThreadID: v.id, Input: words("No.")})
		viewerRefused(v, protocol.CodeConflict, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: v.id, TurnID: turn})
		viewerRefused(v, protocol.CodeConflict, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: v.id, Setup: yolo})
		viewerRefused(v, protocol.CodeConflict, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: v.id, Opening: protocol.Opening{Setup: yolo}})
		viewerRefused(v, protocol.CodeConflict, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: v.id, Opening: protocol.Opening{Setup: protocol.Setup{Granular: protocol.Granular{Rules: new(true)}}}})
	}
	observes(phone)

	if lease := viewerCall(phone, protocol.LeaseTake, protocol.ThreadRef{ThreadID: phone.id}); !lease.Mine {
		t.Fatalf("the new owner sees %+v", lease)
	}
	terminal.until(func() bool { return terminal.lease.Device == "phone" && !terminal.lease.Mine })
	observes(terminal)

	answer := phone.yes()
	viewerCall(phone, protocol.ApprovalAnswer, answer)
	viewerRefused(phone, protocol.CodeNotFound, protocol.ApprovalAnswer, answer)
	terminal.until(terminal.finished(1))
	if terminal.asked() || !d.has("made") {
		t.Errorf("the question is open (%t), or the command did not run", terminal.asked())
	}
	viewerRefused(phone, protocol.CodeConflict, protocol.LeaseTake, protocol.ThreadRef{ThreadID: phone.id})
}

func TestTurnOutlivesItsClient(t *testing.T) {
	gate := make(chan struct{})
	asks := runs("touch made")
	asks.Gate = gate
	d := newTestDaemon(t, "unix://", playing(asks, done))
	first := d.remote("first").start()
	first.say("Make it.")
	must(t, first.client.Close())
	close(gate)

	second, third := d.remote("second").join(first.id), d.remote("third").join(first.id)
	second.until(second.asked)
	viewerCall(second, protocol.TurnSteer, protocol.TurnSteerParams{ThreadID: first.id, Input: words("Go on.")})
	third.until(func() bool { return third.asked() && third.lease.Device == "second" })
	viewerRefused(third, protocol.CodeConflict, protocol.ApprovalAnswer, third.yes())
	viewerCall(second, protocol.ApprovalAnswer, second.yes())
	if third.until(third.finished(1)); third.turns[0].Status != protocol.TurnDone || !d.has("made") {
		t.Errorf("the turn is %+v", third.turns[0])
	}

	ref := protocol.ThreadRef{ThreadID: first.id}
	viewerRefused(second, protocol.CodeConflict, protocol.ThreadDelete, ref)
	viewerCall(second, protocol.ThreadLeave, ref)
	viewerCall(third, protocol.ThreadLeave, ref)
	viewerCall(third, protocol.ThreadDelete, ref)
}

func TestQueuedTurnIsItsSenders(t *testing.T) {
	d := newTestDaemon(t, "unix://", playing(runs("touch one"), done, runs("touch two")))
	first := d.remote("first").start()
	second := d.remote("second").join(first.id)
	first.say("One.")
	first.until(first.asked)
	queued := viewerCall(second, protocol.TurnStart, protocol.TurnStartParams{ThreadID: first.id, Input: words("Two."), Queue: true}).Turn
	viewerCall(first, protocol.ApprovalAnswer, first.yes())

	second.until(func() bool { return len(second.turns) == 2 && second.asked() })
	interrupt := protocol.TurnInterruptParams{ThreadID: first.id, TurnID: queued.ID}
	viewerRefused(first, protocol.CodeConflict, protocol.TurnInterrupt, interrupt)
	viewerCall(second, protocol.TurnInterrupt, interrupt)
}

func TestRestartedDaemonIsRejoined(t *testing.T) {
	d := newTestDaemon(t, "unix://", playing(runs("touch made"), done))
	v := d.remote("").start()
	v.say("Make it.")
	v.until(v.asked)
	d.stop()
	d.listen("unix://")
	if v.until(func() bool { return v.snapshots > 0 }); v.turns[0].Status != protocol.TurnInterrupted || v.asked() {
		t.Fatalf("the turn is %+v", v.turns[0])
	}
	v.say("Again.")
	v.until(v.finished(2))
}

func TestFoldersAreTheClientsOwnAndNeverDropped(t *testing.T) {
	d := newTestDaemon(t, "unix://", playing())
	own, err := realFolder(t.TempDir())
	must(t, err)
	must(t, os.Mkdir(filepath.Join(own, "notes"), 0o700))
	v, notes := &viewer{d: d, client: d.dial(d.address, client.Options{Cwd: own})}, protocol.Opening{AddDirs: []string{"notes", "."}}
	thread := viewerCall(v, protocol.ThreadStart, protocol.ThreadStartParams{Opening: notes}).Thread
	if thread.AddDirs[0] != filepath.Join(own, "notes") {
		t.Errorf("the added folders are %q", thread.AddDirs)
	}
	viewerCall(v, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: thread.ID, Opening: notes})
	viewerCall(v, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: thread.ID, Opening: protocol.Opening{AddDirs: []string{"."}, KeepDirs: true}})
	for _, other := range []protocol.Opening{{Worktree: true}, {AddDirs: []string{"."}}, {AddDirs: []string{".."}, KeepDirs: true}} {
		viewerRefused(v, protocol.CodeConflict, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: thread.ID, Opening: other})
	}
}

func TestSDKRunsTurns(t *testing.T) {
	arrived := make(chan struct{})
	d := newTestDaemon(t, "unix://", playing(
		runs("touch refused"), done,
		runs("touch made"), scripted.Reply{Text: `{"n":3}`},
		scripted.Reply{Status: 400, Body: `{"error":{"message":"too rude"}}`},
		scripted.Reply{Arrived: arrived, Gate: make(chan struct{})},
	))
	first := d.dial(d.address, client.Options{})
	thread, err := first.Start(d.ctx, protocol.ThreadStartParams{}, nil)
	must(t, err)
	say := protocol.TurnStartParams{Input: client.Text("Go.")}
	if result, err := thread.Run(d.ctx, say, nil); err != nil || result.Text != "Done." || len(result.Items) != 3 || d.has("refused") {
		t.Fatalf("with no approver: %+v, %v", result, err)
	}
	must(t, first.Close())

	thread, err = d.dial(d.address, client.Options{}).Resume(d.ctx, protocol.ThreadResumeParams{ThreadID: thread.ID}, func(ctx context.Context, _ protocol.Approval) protocol.Answer {
		must(t, thread.Steer(ctx, client.Text("Count too.")))
		return protocol.Answer{Decision: protocol.Accept}
	})
	must(t, err)
	var output struct{ N int }
	formed := protocol.TurnStartParams{Input: say.Input, OutputSchema: protocol.JSON(`{"type":"object","required":["n"]}`)}
	if result, err := thread.Run(d.ctx, formed, &output); err != nil || output.N != 3 || len(result.Items) != 4 || !d.has("made") {
		t.Fatalf("with an approver: %+v, %v", result, err)
	}
	if _, err := thread.Run(d.ctx, say, nil); err == nil || !strings.Contains(err.Error(), "too rude") {
		t.Fatalf("a failed turn gave %v", err)
	}
	go func() {
		<-arrived
		for thread.Interrupt(d.ctx) != nil && d.ctx.Err() == nil { // until Run has the turn's id
		}
	}()
	if result, err := thread.Run(d.ctx, say, nil); err != nil || result.Status != protocol.TurnInterrupted {
		t.Fatalf("an interrupted turn gave %+v, %v", result, err)
	}
}
