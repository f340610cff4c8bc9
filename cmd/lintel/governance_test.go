package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

const smallPolicy = "version: 1\nmodules: [{id: a, roots: [a]}]\n"

// governedSite has a Go module, and put writes more files in it.
func governedSite(t *testing.T) (at site, put func(name, content string)) {
	at = site{home: t.TempDir(), dir: t.TempDir()}
	put = func(name, content string) {
		name = filepath.Join(at.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	put("go.mod", "module x.com/bar\n")
	put("a/a.go", "package a\n")
	return at, put
}

func TestRulesStayHeldWhileCommandsRun(t *testing.T) {
	for _, c := range []struct {
		name                          string
		running, editFirst, unsettled bool
		close, approved               bool
	}{
		{name: "no command runs", approved: true},
		{name: "a command runs", running: true},
		{name: "closed before the edit", running: true, close: true, approved: true},
		{name: "closed after the edit", running: true, close: true, editFirst: true},
		{name: "closed after an interrupt", unsettled: true, close: true, approved: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			at, put := governedSite(t)
			put(archcheck.PolicyFile, smallPolicy)
			turn := tools.Turn{ID: "1", Setup: protocol.Setup{Cwd: at.dir}, Ask: func(context.Context, protocol.Approval) protocol.Answer {
				return protocol.Answer{Decision: protocol.Decline}
			}}
			gate := at.gate(func() bool { return c.running })
			gate.Judge(t.Context(), turn, tools.Action{Effect: permission.Action{Command: "serve &"}})
			if !c.unsettled {
				gate.Settle(t.Context(), turn)
			}
			if c.editFirst {
				put(archcheck.PolicyFile, smallPolicy+"# edited\n")
			}
			if c.close {
				if err := gate.Close(); err != nil {
					t.Fatal(err)
				}
			}
			put(archcheck.PolicyFile, smallPolicy+"# edited\n")
			if check := at.gate(func() bool { return false }).Settle(t.Context(), turn); (len(check.Unapproved) == 0) != c.approved {
				t.Errorf("the next thread finds %+v", check)
			}
		})
	}
}

func TestGuide(t *testing.T) {
	at, put := governedSite(t)
	guide := at.guide()
	_, err := guide.Read(t.Context())
	if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != protocol.CodeNotFound || guide.Section(prompt.Situation{}).Text != "" || guide.Tools()[0].Exposure != tools.Deferred {
		t.Errorf("without a policy: %v, %+v", err, guide.Section(prompt.Situation{}))
	}
	put("b/b.go", "package b\nimport _ \"x.com/bar/a\"\n")
	draft, err := guide.Infer(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	put(archcheck.PolicyFile, draft.Policy)
	if text := guide.Section(prompt.Situation{}).Text; !strings.Contains(text, "- b (b) -> a\n") || len(guide.Tools()) != 1 {
		t.Errorf("the section is %q", text)
	}
	if read, err := guide.Read(t.Context()); err != nil || len(read.Modules) != 2 || len(read.Edges) != 1 || !read.Edges[0].Allowed {
		t.Errorf("Read gives %+v, %v", read, err)
	}
	if m, err := guide.Module(t.Context(), filepath.Join(at.dir, "b", "b.go")); err != nil || m.ID != "b" || m.Roots[0] != filepath.Join(at.dir, "b") {
		t.Errorf("Module gives %+v, %v", m, err)
	}
}

func TestAJobOfAnEarlierTurnIsWatched(t *testing.T) {
	at, put := governedSite(t)
	put("b/b.go", "package b\n")
	put(archcheck.PolicyFile, "version: 1\nmodules: [{id: a, roots: [a], managed: true}, {id: b, roots: [b], managed: true}]\n")
	gate, turn := at.gate(func() bool { return true }), tools.Turn{ID: "2", Setup: protocol.Setup{Cwd: at.dir}}
	defer gate.Close()
	gate.Begin(t.Context(), turn)
	// This edit waits until the gate has read the tree. The turn itself runs no command.
	gate.Judge(t.Context(), turn, tools.Action{Plan: patch.Plan{Dir: at.dir, Changes: []patch.Change{{Path: filepath.Join(at.dir, "notes"), After: &patch.File{}}}}})
	put("a/late.go", "package a\n\nimport _ \"x.com/bar/b\"\n")
	if check := gate.Settle(t.Context(), turn); len(check.Violations) != 1 || check.Violations[0].File != "a/late.go" {
		t.Errorf("the gate finds %+v", check)
	}
}
