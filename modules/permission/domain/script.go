// Package domain reads shell commands and rule files, and says what they amount to.
package domain

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Past these limits, shell text counts as a command of which nothing is known.
const (
	maxScript  = 256 << 10
	maxNesting = 16
)

// Script is all that a piece of shell text would run, in no promised order.
type Script []command

// command is a program with its arguments or, without words, something that the shell itself does.
type command struct {
	words []word
	// doubt says what it does beyond what its words show. With one, no rule allows it.
	doubt string
	// inputs are the files that the shell opens for reading, and outputs those that it empties.
	inputs, outputs []word
	// inner is what a wrapper runs; plain says that the wrapper does nothing else.
	inner Script
	plain bool
}

// Parse analyses Bash text. It never fails: what it cannot follow becomes a doubt.
func Parse(text string) Script { return parse(text, 0) }

// ParseForeign analyses text for a shell that may not be a POSIX one. It trusts only the characters
// that Bash, PowerShell and cmd read alike.
func ParseForeign(text string) Script {
	script := Parse(text)
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' || strings.ContainsRune("\\`$(){}@%^#<>'\"", r) }) {
		script = append(script, command{doubt: "this machine's shell may read its quoting differently"})
	} else if slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" =;|&", r) }), foreignPath) {
		script = append(script, command{doubt: "this machine's shell may read its paths differently"})
	}
	return script
}

// foreignPath finds words whose files depend on the shell. /c/x is on drive C to Git's bash and //a/b is
// on a host; to PowerShell a,b is two files, and env:X or HKCU:/X is no file at all.
func foreignPath(word string) bool {
	if strings.Index(word, ":/") == 1 {
		word = word[len("C:/"):]
	}
	return strings.HasPrefix(word, "/") || strings.ContainsAny(word, ",:")
}

func unreadable(why string) command { return command{words: []word{anything}, doubt: why} }

func parse(text string, depth int) Script {
	if len(text) > maxScript {
		return Script{unreadable("it is too long to analyse")}
	}
	var script Script
	if strings.ContainsAny(text, "\r\x00") {
		script.doubt("it holds control characters that shells read differently")
	}
	// A shell runs the statements before a syntax error, so they count.
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			script = append(script, unreadable("it cannot be parsed: "+err.Error()))
			continue
		}
		syntax.Walk(statement, func(node syntax.Node) bool {
			script.visit(node, depth)
			return true
		})
	}
	return script
}

func (s *Script) doubt(why string) { *s = append(*s, command{doubt: why}) }

func (s *Script) visit(node syntax.Node, depth int) {
	switch node := node.(type) {
	case nil, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted, *syntax.CmdSubst, *syntax.ProcSubst,
		*syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.IfClause, *syntax.WhileClause, *syntax.ForClause,
		*syntax.CaseClause, *syntax.CaseItem, *syntax.TimeClause, *syntax.Comment:
	case *syntax.Stmt:
		if node.Background || node.Coprocess {
			s.doubt("it leaves a process in the background")
		}
	case *syntax.CallExpr:
		words := make([]word, len(node.Args))
		for i, arg := range node.Args {
			words[i] = readWord(arg)
		}
		if len(words) > 0 {
			*s = append(*s, unwrap(words, depth))
		}
	case *syntax.Assign:
		var value word
		if node.Value != nil {
			value = readWord(node.Value)
		}
		if node.Name == nil || node.Index != nil || node.Append || !harmlessVariable(node.Name.Value, value) {
			s.doubt("it sets a variable that may change what a program does")
		}
	case *syntax.WordIter:
		if !harmlessVariable(node.Name.Value, anything) {
			s.doubt("it sets a variable that may change what a program does")
		}
	case *syntax.ParamExp:
		if !plainExpansion(node) {
			s.doubt("it has an expansion that may assign or run something")
		}
	case *syntax.Redirect:
		s.redirect(node)
	default:
		// Arithmetic and [[ ]] evaluate a variable's text as code, and functions rename commands.
		s.doubt("it uses shell syntax that is not analysed")
	}
}

func (s *Script) redirect(node *syntax.Redirect) {
	target := readWord(node.Word)
	descriptor := target.form == literal && strings.Trim(target.text, "0123456789-") == "" && len(target.text) == 1
	switch {
	case node.N != nil && strings.HasPrefix(node.N.Value, "{"):
		s.doubt("it sets a variable by redirection")
	case node.Op == syntax.Hdoc || node.Op == syntax.DashHdoc || node.Op == syntax.WordHdoc:
	case (node.Op == syntax.DplIn || node.Op == syntax.DplOut) && descriptor:
	case target.form == literal && among(target.text, "/dev/null /dev/stdout /dev/stderr"):
	case node.Op != syntax.RdrIn:
		write := command{doubt: "it writes to " + brief(target.text)}
		if node.Op == syntax.RdrOut || node.Op == syntax.RdrAll || node.Op == syntax.RdrClob {
			write.outputs = []word{target}
		}
		*s = append(*s, write)
	case target.form != literal || strings.HasPrefix(target.text, "/dev/"):
		s.doubt("it reads from what may be a device or a connection")
	default:
		*s = append(*s, command{inputs: []word{target}})
	}
}

func plainExpansion(p *syntax.ParamExp) bool {
	if p.Excl || p.Index != nil || p.Slice != nil {
		return false
	}
	return p.Exp == nil || among(p.Exp.Op.String(), "- :- + :+ # ## % %%")
}

// harmlessVariable accepts a script's own short names, and the settings that only shape output.
// Programs read lower-case names too, but those have an underscore; zsh ties the *path ones to its own.
func harmlessVariable(name string, value word) bool {
	switch {
	case among(name, "PAGER GIT_PAGER"):
		return value.form == literal && (value.text == "cat" || value.text == "")
	case among(name, "LANG LC_ALL LC_COLLATE LC_CTYPE TZ NO_COLOR COLUMNS CI GOOS GOARCH CGO_ENABLED GIT_OPTIONAL_LOCKS IFS"):
		return value.form == literal && !strings.ContainsAny(value.text, "/[") && (name != "IFS" || value.text == "")
	}
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789") == "" && !strings.HasSuffix(name, "path")
}

// all lists the commands with those that they wrap.
func (s Script) all() Script {
	var flat Script
	for _, c := range s {
		flat = append(append(flat, c), c.inner.all()...)
	}
	return flat
}

// program is the name without its folder, or empty where the shell would compute it.
func (c command) program() string {
	if len(c.words) == 0 {
		return ""
	}
	if name := path.Base(c.words[0].text); !varies(c.words[0]) || !strings.ContainsAny(name, "$*?[{") {
		return strings.TrimSuffix(name, ".exe")
	}
	return ""
}

// installed reports whether the program is the system's own of that name, not a file of the project.
func (c command) installed() bool {
	folder, _ := path.Split(c.words[0].text)
	return !varies(c.words[0]) && (folder == "" || among(folder, "/bin/ /usr/bin/ /usr/local/bin/ /opt/homebrew/bin/"))
}

func (c command) has(list string) bool {
	return slices.ContainsFunc(c.words, func(w word) bool { return among(w.text, list) })
}

func (c command) String() string { return "`" + brief(strings.Join(texts(c.words), " ")) + "`" }

// brief makes a model's text fit one line of a reason.
func brief(text string) string {
	const most = 80
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && r < 0xa0 {
			return ' '
		}
		return r
	}, text)
}
