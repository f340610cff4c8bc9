package domain

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// ShellPatch is a patch that a model sent as a shell command.
type ShellPatch struct {
	// Dir is where a leading cd goes, if there is one.
	Dir, Text string
}

// FindPatch recognises apply_patch with a here-document or one argument, also after "cd DIR &&" or
// "cat <<EOF |". It returns nil for another command, and an error for a patch that is mixed with more:
// that would reach the files without passing the gates.
func FindPatch(command string) (*ShellPatch, error) {
	if !strings.Contains(command, "apply_patch") || !strings.Contains(command, "*** Begin Patch") {
		return nil, nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil, errors.New("the command holds a patch but is not valid shell (" + err.Error() + "); call the apply_patch tool with the patch alone")
	}
	var found ShellPatch
	if steps := sequence(file.Stmts); len(steps) > 0 && len(steps) <= 2 {
		ok := true
		if len(steps) == 2 {
			found.Dir, ok = operand(steps[0], "cd")
		}
		if text, alone := patchText(steps[len(steps)-1]); ok && alone {
			found.Text = text
			return &found, nil
		}
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "apply_patch" {
			return nil, errors.New("nothing was run: send apply_patch in a call of its own, with the patch in a quoted here-document (<<'EOF')")
		}
	}
	return nil, nil
}

func sequence(statements []*syntax.Stmt) (steps []*syntax.Stmt) {
	for _, s := range statements {
		if both, ok := s.Cmd.(*syntax.BinaryCmd); ok && both.Op == syntax.AndStmt && !s.Background {
			steps = append(steps, sequence([]*syntax.Stmt{both.X, both.Y})...)
		} else {
			steps = append(steps, s)
		}
	}
	return steps
}

func patchText(s *syntax.Stmt) (string, bool) {
	if pipe, ok := s.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		rest, ok := arguments(pipe.Y, "apply_patch")
		text, given := document(pipe.X, "cat")
		return text, ok && given && len(rest)+len(pipe.Y.Redirs) == 0
	}
	if text, ok := document(s, "apply_patch"); ok {
		return text, true
	}
	return operand(s, "apply_patch")
}

func arguments(s *syntax.Stmt, program string) ([]*syntax.Word, bool) {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || s.Negated || s.Background || len(call.Assigns) > 0 || len(call.Args) == 0 || call.Args[0].Lit() != program {
		return nil, false
	}
	return call.Args[1:], true
}

// operand gives the one argument of a program, if the shell would pass it on as it stands.
func operand(s *syntax.Stmt, program string) (string, bool) {
	words, ok := arguments(s, program)
	if !ok || len(words) != 1 || len(s.Redirs) > 0 {
		return "", false
	}
	return literal(words[0].Parts)
}

func literal(parts []syntax.WordPart) (string, bool) {
	var text strings.Builder
	for _, part := range parts {
		piece, ok := "", false
		switch part := part.(type) {
		case *syntax.Lit:
			piece, ok = part.Value, !strings.Contains(part.Value, `\`)
		case *syntax.SglQuoted:
			piece, ok = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			piece, ok = literal(part.Parts)
		}
		if !ok {
			return "", false
		}
		text.WriteString(piece)
	}
	return text.String(), true
}

// document gives a program's here-document, unless the shell would rewrite it: then it is not clear
// which text was meant.
func document(s *syntax.Stmt, program string) (string, bool) {
	words, ok := arguments(s, program)
	if !ok || len(words) > 0 || len(s.Redirs) != 1 || s.Redirs[0].Hdoc == nil {
		return "", false
	}
	redirect := s.Redirs[0]
	text := redirect.Hdoc.Lit()
	if mark := redirect.Word.Lit(); mark != "" && !strings.Contains(mark, `\`) {
		if len(redirect.Hdoc.Parts) != 1 || strings.Contains(text, `\\`) || strings.Contains(text, `\$`) || strings.Contains(text, "\\`") {
			return "", false
		}
	}
	if redirect.Op == syntax.DashHdoc {
		var stripped strings.Builder
		for line := range strings.Lines(text) {
			stripped.WriteString(strings.TrimLeft(line, "\t"))
		}
		text = stripped.String()
	}
	return text, text != ""
}
