package domain

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The work of a rehearsal is counted in bytes of expanded text, of which a statement and a file that is listed count as several.
const (
	maxWork   = 64 << 20
	stepCost  = 128
	entryCost = 16
)

// rehearsal goes through shell text as a shell would, running nothing, to learn what its commands are given.
// It enters every branch. In its strings, unseen stands for text that cannot be known beforehand.
type rehearsal struct {
	at        Place
	variables map[string]string // a list has a line for each member
	functions map[string]*syntax.Stmt
	traps     []string
	work      int
	depth     int

	losses []loss
	moves  []move
}

// output gives what a command prints. It may have to list folders, so it is called only where that matters.
type output func() string

func printing(text string) output { return func() string { return text } }

func (r *rehearsal) affords(work int) bool {
	r.work += work
	return r.work <= maxWork
}

// shell runs text in a shell of its own.
func (r *rehearsal) shell(text string, arguments []string, in output) output {
	out, outer := printing(unseen), r.traps
	r.traps = nil
	r.apart(func() {
		r.arguments(arguments)
		out = r.script(text, in)
		for _, trap := range r.traps {
			r.script(trap, in)
		}
	})
	r.traps = outer
	return out
}

func (r *rehearsal) script(text string, in output) output {
	var list []*syntax.Stmt
	if r.depth <= maxNesting && len(text) <= maxScript && r.affords(len(text)) {
		for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
			if err == nil {
				list = append(list, statement)
			}
		}
	}
	r.depth++
	defer func() { r.depth-- }()
	return r.statements(list, in)
}

func (r *rehearsal) statements(list []*syntax.Stmt, in output) output {
	outs := make([]output, len(list))
	for i, statement := range list {
		outs[i] = r.statement(statement, in)
	}
	return joined(outs...)
}

func joined(outs ...output) output {
	return func() string {
		var printed strings.Builder
		for _, out := range outs {
			printed.WriteString(out() + "\n")
		}
		return strings.Trim(printed.String(), "\n")
	}
}

func (r *rehearsal) statement(s *syntax.Stmt, in output) (out output) {
	if out = printing(unseen); !r.affords(stepCost) {
		return out
	}
	for _, redirect := range s.Redirs {
		in = r.redirect(redirect, in)
	}
	switch cmd := s.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return r.call(cmd, in)
	case *syntax.DeclClause:
		r.assign(cmd.Args)
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			r.functions[cmd.Name.Value] = cmd.Body
		}
	case *syntax.Block:
		return r.statements(cmd.Stmts, in)
	case *syntax.Subshell:
		r.apart(func() { out = r.statements(cmd.Stmts, in) })
	case *syntax.BinaryCmd:
		switch cmd.Op {
		case syntax.AndStmt:
			first, second := r.statement(cmd.X, in), out
			r.after(cmd.X, true, func() { second = r.statement(cmd.Y, in) })
			return joined(first, second)
		case syntax.OrStmt:
			out = r.statement(cmd.X, in)
			r.after(cmd.X, false, func() { r.perhaps(func() { r.statement(cmd.Y, in) }) })
		default:
			r.apart(func() { in = r.statement(cmd.X, in) })
			r.apart(func() { out = r.statement(cmd.Y, in) })
		}
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			r.statements(cmd.Cond, in)
			var test *syntax.Stmt
			if len(cmd.Cond) == 1 {
				test = cmd.Cond[0]
			}
			r.after(test, true, func() { r.perhaps(func() { r.statements(cmd.Then, in) }) })
		}
	case *syntax.WhileClause:
		r.each(func() []string { return lines(in()) }, func(line string) {
			r.statements(cmd.Cond, printing(line))
			r.statements(cmd.Do, printing(unseen))
		})
	case *syntax.ForClause:
		r.loop(cmd, in)
	case *syntax.CaseClause:
		r.text(cmd.Word)
		for _, item := range cmd.Items {
			r.perhaps(func() { r.statements(item.Stmts, in) })
		}
	default:
		r.within(cmd)
	}
	return out
}

// within runs the statements inside syntax that is not followed otherwise.
func (r *rehearsal) within(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		s, ok := node.(*syntax.Stmt)
		if ok {
			r.perhaps(func() { r.statement(s, printing(unseen)) })
		}
		return !ok
	})
}

func (r *rehearsal) redirect(node *syntax.Redirect, in output) output {
	switch node.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return printing(r.text(node.Hdoc))
	case syntax.WordHdoc:
		return printing(r.text(node.Word))
	case syntax.RdrOut, syntax.RdrAll, syntax.RdrClob, syntax.DplOut:
		r.note(writeThrough, r.fields(node.Word)...)
		return in
	}
	if from, ok := node.Word.Parts[0].(*syntax.ProcSubst); ok {
		return r.substitute(from.Stmts)
	}
	if r.text(node.Word); node.Op == syntax.RdrIn {
		return printing(unseen)
	}
	return in
}

func (r *rehearsal) call(node *syntax.CallExpr, in output) output {
	words := r.fields(node.Args...)
	r.assign(node.Assigns)
	if len(words) == 0 {
		return printing("")
	}
	name := words[0].text
	body := r.functions[name]
	if body == nil {
		return r.run(unwrap(words, r.depth), in)
	}
	delete(r.functions, name) // a call of itself is not followed
	outer := r.variables["@"]
	r.arguments(texts(words[1:]))
	defer func() {
		r.functions[name] = body
		r.arguments(lines(outer))
	}()
	return r.statement(body, in)
}

// arguments sets $@, and $1 to $9.
func (r *rehearsal) arguments(values []string) {
	r.variables["@"] = strings.Join(values, "\n")
	for i := range 9 {
		if delete(r.variables, strconv.Itoa(i+1)); i < len(values) {
			r.variables[strconv.Itoa(i+1)] = values[i]
		}
	}
}

func (r *rehearsal) assign(list []*syntax.Assign) {
	for _, a := range list {
		value := r.text(a.Value)
		if a.Name == nil || a.Naked {
			continue
		}
		if a.Array != nil {
			for _, member := range a.Array.Elems {
				value += "\n" + strings.Join(r.names(r.fields(member.Value)), "\n")
			}
		} else if a.Index != nil {
			value = "\n" + value
		}
		if a.Append || a.Index != nil {
			value = r.variables[a.Name.Value] + value
		}
		if r.affords(len(value)) {
			r.variables[a.Name.Value] = value
		}
	}
}

func (r *rehearsal) loop(node *syntax.ForClause, in output) {
	name, values := "", func() []string { return []string{unseen} }
	if over, ok := node.Loop.(*syntax.WordIter); ok {
		if name = over.Name.Value; over.InPos.IsValid() {
			items := r.fields(over.Items...)
			values = func() []string { return r.names(items) }
		}
	}
	r.each(values, func(value string) {
		r.variables[name] = value
		r.statements(node.Do, in)
	})
}

// each runs body for every value, if a trial shows that it destroys anything at all.
func (r *rehearsal) each(values func() []string, body func(value string)) {
	before := len(r.losses)
	if r.perhaps(func() { body(unseen) }); len(r.losses) == before {
		return
	}
	r.losses = r.losses[:before]
	r.perhaps(func() {
		for _, value := range values() {
			if r.affords(stepCost) {
				body(value)
			}
		}
	})
}

// apart runs what cannot change this shell's variables or folder.
func (r *rehearsal) apart(run func()) {
	if outer := r.variables; r.affords(8 * len(outer)) {
		r.variables = maps.Clone(outer)
		run()
		r.variables = outer
	}
}

// perhaps runs what the shell may skip, so that the variables which it changes are no longer known.
func (r *rehearsal) perhaps(run func()) {
	before := r.variables
	r.apart(func() {
		run()
		for name, value := range before {
			if r.variables[name] != value {
				before[name] = unseen
			}
		}
		// Where it was skipped, a new variable is empty and names nothing.
		for name, value := range r.variables {
			if _, set := before[name]; !set {
				before[name] = value
			}
		}
	})
}

func lines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return line == "" })
}
