//go:build linux

package main

import (
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
)

func TestReadOnlyOutlastsAChangeOfMode(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, usesTool("propose_plan", map[string]any{"plan": "Add a file."}), runs("touch made"), done)
	set := func(change protocol.Setup) protocol.Setup {
		return call(s, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: s.thread.ID, Setup: change}).Thread.Setup
	}
	set(protocol.Setup{Sandbox: protocol.SandboxReadOnly})
	set(protocol.Setup{Mode: protocol.ModePlan})
	s.say("Plan it.")
	s.answer(protocol.Accept, "")
	if s.ends(protocol.TurnDone); s.exists("made") {
		t.Error("a command has written")
	}
	set(protocol.Setup{ApprovalPolicy: protocol.AskUntrusted})
	if now := set(protocol.Setup{Mode: protocol.ModeEdit, Sandbox: protocol.SandboxWorkspaceWrite}); now.Sandbox != protocol.SandboxWorkspaceWrite || now.ApprovalPolicy != protocol.AskUntrusted {
		t.Errorf("with a level of its own, the setup is %+v", now)
	}
	if now := set(protocol.Setup{Mode: protocol.ModeYolo}); now.ApprovalPolicy != "" {
		t.Errorf("in yolo, the setup is %+v", now)
	}
}

func TestAServersReadOnlyHoldsForAThreadThatNamesAMode(t *testing.T) {
	s := openSession(t, protocol.ModeBuild, nil, func(opts *options, _ site) (protocol.Client, func() error) {
		opts.overrides = append(opts.overrides, "sandbox_mode=read-only")
		at, err := opts.site("")
		must(t, err)
		hub, stop := opts.hub(at)
		return hub.Connect(protocol.InitializeParams{Lintel: &protocol.Dialect{}}), stop
	})
	if s.thread.Mode != protocol.ModeBuild || s.thread.Sandbox != protocol.SandboxReadOnly {
		t.Errorf("the setup is %+v", s.thread.Setup)
	}
}

func TestAnApprovedPlanTakesNoWiderLevelFromTheSettings(t *testing.T) {
	t.Setenv("LINTEL_SANDBOX_MODE", "workspace-write")
	s := newSession(t, protocol.ModePlan, usesTool("propose_plan", map[string]any{"plan": "Add a file."}), runs("touch made"), done)
	call(s, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: s.thread.ID, Setup: protocol.Setup{Sandbox: protocol.SandboxReadOnly}})
	s.say("Plan it.")
	s.answer(protocol.Accept, "")
	if s.ends(protocol.TurnDone); s.exists("made") {
		t.Error("a command has written")
	}
}

func TestATurnsOwnModeKeepsReadOnly(t *testing.T) {
	t.Setenv("LINTEL_SANDBOX_MODE", "read-only")
	s := newSession(t, "", runs("touch made"), done)
	call(s, protocol.TurnStart, protocol.TurnStartParams{ThreadID: s.thread.ID, Input: words("Write."), Setup: protocol.Setup{Mode: protocol.ModeAuto}})
	if s.ends(protocol.TurnDone); s.exists("made") {
		t.Error("a command has written")
	}
}

func TestOnlyAnOpenThreadsForkKeepsWhatWasChosenOverTheSettings(t *testing.T) {
	t.Setenv("LINTEL_APPROVAL_POLICY", "untrusted")
	s := newSession(t, protocol.ModeYolo, done)
	s.turns("Hello.")
	for _, want := range []protocol.ApprovalPolicy{"", protocol.AskUntrusted} {
		if fork := call(s, protocol.ThreadFork, protocol.ThreadForkParams{ThreadID: s.thread.ID}).Thread; fork.ApprovalPolicy != want {
			t.Errorf("the policy is %q, want %q", fork.ApprovalPolicy, want)
		}
		call(s, protocol.ThreadLeave, protocol.ThreadRef{ThreadID: s.thread.ID})
	}
}
