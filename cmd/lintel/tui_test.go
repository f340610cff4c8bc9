//go:build linux

package main

import (
	"errors"
	"slices"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
)

func conflicts[P, R any](s *session, op protocol.Op[P, R], params P) {
	s.t.Helper()
	_, err := protocol.Call(s.t.Context(), s.client, op, params)
	if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != protocol.CodeConflict {
		s.t.Fatalf("%s gives %v, want a conflict", op.Method, err)
	}
}

func TestFileOperations(t *testing.T) {
	s := newSession(t, protocol.ModeAuto)
	for _, name := range []string{"orders/app/checkout.go", "docs/check/out.md", "build/checkout.o", "cart.go"} {
		s.write(name, "")
	}
	s.write(".gitignore", "build\n")
	got := call(s, protocol.FileSearch, protocol.FileSearchParams{Query: "CheckOut"}).Data
	if want := []protocol.FileMatch{{Path: "orders/app/checkout.go"}, {Path: "docs/check/out.md"}}; !slices.Equal(got, want) {
		t.Errorf("found %v, want %v", got, want)
	}
	conflicts(s, protocol.FileCreate, protocol.FileCreateParams{Files: []protocol.File{{Path: "new"}, {Path: "cart.go"}}})
	if s.exists("new") {
		t.Error("a part of the files was written")
	}
}

func TestTrustIsForWhatWasShown(t *testing.T) {
	s := newSession(t, protocol.ModeAuto)
	s.write(".lintel/config.yaml", "mode: plan\n")
	shown := call(s, protocol.TrustRead, protocol.Place{})
	s.write(".lintel/config.yaml", "mode: yolo\n")
	conflicts(s, protocol.TrustGive, protocol.TrustGiveParams{Digest: shown.Digest})
	call(s, protocol.TrustGive, protocol.TrustGiveParams{Digest: call(s, protocol.TrustRead, protocol.Place{}).Digest})
	if left := call(s, protocol.TrustRead, protocol.Place{}).Files; len(shown.Files) != 1 || len(left) != 0 {
		t.Errorf("%v was shown, and %v still waits", shown.Files, left)
	}
}
