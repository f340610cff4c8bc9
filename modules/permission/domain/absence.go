package domain

import (
	"path/filepath"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// after runs a branch that is taken if test holds, or if it fails. Where that shows a file to be missing,
// as in `[ -f .env ] || cp .env.example .env`, writing it loses nothing.
func (r *rehearsal) after(test *syntax.Stmt, holds bool, branch func()) {
	before := len(r.losses)
	file, negated := testedFile(test)
	if file == nil || negated != holds {
		branch()
		return
	}
	missing := anything
	if names := r.fields(file); len(names) == 1 {
		missing = r.locate(names[0])
	}
	branch()
	r.losses = append(r.losses[:before], slices.DeleteFunc(r.losses[before:], func(l loss) bool {
		return l.how > removal && missing.form == literal && filepath.Clean(l.what.text) == filepath.Clean(missing.text)
	})...)
}

// testedFile gives the file of a test for whether it is there.
func testedFile(s *syntax.Stmt) (file *syntax.Word, negated bool) {
	const there = "-e -f -s"
	if s == nil {
		return nil, false
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.CallExpr:
		words := cmd.Args
		if len(words) < 3 || !among(words[0].Lit(), "[ test") {
			break
		}
		if words[0].Lit() == "[" {
			words = words[:len(words)-1]
		}
		if negated = words[1].Lit() == "!"; negated {
			words = words[1:]
		}
		if len(words) == 3 && among(words[1].Lit(), there) {
			file = words[2]
		}
	case *syntax.TestClause:
		test, _ := cmd.X.(*syntax.UnaryTest)
		if negated = test != nil && test.Op == syntax.TsNot; negated {
			test, _ = test.X.(*syntax.UnaryTest)
		}
		if test != nil && among(test.Op.String(), there) {
			file, _ = test.X.(*syntax.Word)
		}
	}
	return file, negated != s.Negated
}
