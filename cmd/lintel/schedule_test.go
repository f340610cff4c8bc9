//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func deferredCall(name, arguments string) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{{Name: "call_tool", Arguments: json.RawMessage(`{"name":"` + name + `","arguments":` + arguments + `}`)}}}
}

func TestSchedulesByToolNeedTheUserInEveryMode(t *testing.T) {
	add := deferredCall("schedule_add", `{"prompt":"check\n`+"```"+`\nthe build","at":"now","read_only":true}`)
	s := newSession(t, protocol.ModeYolo, add, add, deferredCall("schedule_manage", `{"action":"run_due"}`), scripted.Reply{Text: "it builds"},
		deferredCall("schedule_list", `{}`), scripted.Reply{Text: "done"})
	s.say("check it later")
	s.answer(protocol.Decline, "not now")
	question := s.answer(protocol.AcceptForSession, "")
	for _, part := range []string{"``````\n", "\ncheck\n```\nthe build\n", s.dir, "mode yolo, sandbox read-only", "Next run:"} {
		if !strings.Contains(question.Text, part) || question.ForSession {
			t.Errorf("the question lacks %q, or offers more than once: %+v", part, question)
		}
	}
	s.answer(protocol.Accept, "")
	s.ends(protocol.TurnDone)

	list := call(s, protocol.ScheduleList, protocol.Empty{}).Data
	if len(list) != 1 || list[0].ThreadID != s.thread.ID || list[0].LastRun.Status != protocol.TurnDone {
		t.Fatalf("the schedules are %+v", list)
	}
	run := call(s, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: list[0].LastRun.ThreadID}).Thread
	if run.Sandbox != protocol.SandboxReadOnly || run.Cwd != s.dir {
		t.Errorf("the run had %+v", run.Setup)
	}
	if told := strings.Join(s.model.Requests()[5].New, ""); !strings.Contains(told, list[0].ID) || !strings.Contains(told, "completed") {
		t.Errorf("the list said %q", told)
	}
}

func TestADaemonsRunIsStoppedByAnOperation(t *testing.T) {
	arrived := make(chan struct{})
	s := newSession(t, protocol.ModeAuto, scripted.Reply{Arrived: arrived, Gate: make(chan struct{})})
	added := call(s, protocol.ScheduleAdd, protocol.ScheduleAddParams{Prompt: "think", ScheduleTime: protocol.ScheduleTime{At: "now"}})
	opts := &options{dir: s.dir, overrides: []string{"model_context_window=200000", fmt.Sprintf("providers.test={wire: chat, base_url: %q}", s.model.URL())}}
	at, err := opts.site("")
	must(t, err)
	hub, stop := opts.hub(at)
	connect := func() protocol.Client { return hub.Connect(protocol.InitializeParams{Lintel: &protocol.Dialect{}}) }
	ctx, cancel := context.WithCancel(t.Context())
	var daemon sync.WaitGroup
	daemon.Go(func() { opts.runSchedules(ctx, connect) })
	<-arrived

	// A screen joins the run, and sees it end.
	s.client = connect()
	running := call(s, protocol.ScheduleList, protocol.Empty{}).Data[0].LastRun
	call(s, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: running.ThreadID})
	call(s, protocol.ScheduleStop, protocol.ScheduleRef{ScheduleID: added.ID})
	s.ends(protocol.TurnInterrupted)
	cancel()
	daemon.Wait()
	defer func() { must(t, stop()) }()
	if run := call(s, protocol.ScheduleList, protocol.Empty{}).Data[0].LastRun; run.Status != protocol.TurnInterrupted || run.Reason != "it was stopped" {
		t.Errorf("the run is %+v", run)
	}
}
