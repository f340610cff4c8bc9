package domain

import (
	"bytes"
	"errors"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// File is all that the rules know of one Go file.
type File struct {
	Path      string
	Place     Place
	Lines     int
	Generated bool
	Imports   []Mention // by import path
	IO        []Mention // by qualified name; gathered only where Place.Pure is set
	Broken    *Mention  // the parser's complaint, where the imports do not parse
	Partial   bool      // a syntax error may hide an import or a use of I/O
}

// Mention is a name on a line of a file.
type Mention struct {
	Name   string
	Line   int
	Source string
}

// Test reports whether only go test compiles the file.
func (f *File) Test() bool { return strings.HasSuffix(f.Path, "_test.go") }

// ParseFile gathers a file's facts, or returns nil for a file that no build includes. It keeps no
// reference to src, and parses past the imports only where I/O is forbidden.
func ParseFile(name string, place Place, src []byte) *File {
	h := readHeader(src)
	if h.ignored {
		return nil
	}
	return readSource(name, place, src, h)
}

func readSource(name string, place Place, src []byte, h header) *File {
	start := len(src) - h.after // the parser is slow over licences and package comments
	f := &File{Path: name, Place: place, Generated: h.generated, Lines: bytes.Count(src, []byte("\n"))}
	if len(src) > 0 && src[len(src)-1] != '\n' {
		f.Lines++
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", src[start:], parser.ImportsOnly|parser.SkipObjectResolution)
	lines := cursor{src: src}
	f.Imports = make([]Mention, 0, len(syntax.Imports))
	for _, spec := range syntax.Imports {
		if target, err := strconv.Unquote(spec.Path.Value); err == nil {
			f.Imports = append(f.Imports, lines.mention(target, start+int(spec.Path.Pos()-syntax.FileStart)))
		}
	}
	var faults scanner.ErrorList
	if errors.As(err, &faults) {
		broken := lines.mention(faults[0].Msg, start+faults[0].Pos.Offset)
		f.Broken, f.Partial = &broken, true
	} else if place.Pure != nil {
		f.IO, f.Partial = findIO(f, src)
	}
	return f
}

// cursor turns byte offsets into real lines, which //line directives do not move. It is fastest
// when the offsets ascend.
type cursor struct {
	src              []byte
	offset, newlines int
	lineStart        int
}

func (c *cursor) mention(name string, offset int) Mention {
	offset = max(0, min(offset, len(c.src)-1))
	if offset < c.offset {
		*c = cursor{src: c.src}
	}
	passed := c.src[c.offset:offset]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		c.newlines, c.lineStart = c.newlines+bytes.Count(passed, []byte("\n")), c.offset+last+1
	}
	c.offset = offset
	const shown = 200
	line := c.src[c.lineStart:]
	line, _, _ = bytes.Cut(line[:min(len(line), shown)], []byte("\n"))
	return Mention{Name: name, Line: c.newlines + 1, Source: string(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))))}
}

// lineOf gives a line of src as a finding shows it.
func lineOf(src []byte, number int) string {
	offset := 0
	for ; number > 1; number-- {
		offset += bytes.IndexByte(src[offset:], '\n') + 1
	}
	return (&cursor{src: src}).mention("", offset).Source
}

// header is what the comments above the package clause say.
type header struct {
	ignored, generated bool
	after              int // how many bytes follow them
}

func readHeader(rest []byte) (h header) {
	rest = bytes.TrimPrefix(rest, []byte("\uFEFF"))
	var modern, legacy []string
	for {
		rest = bytes.TrimLeft(rest, " \t\r\n")
		if bytes.HasPrefix(rest, []byte("/*")) {
			if _, after, closed := bytes.Cut(rest[2:], []byte("*/")); closed {
				rest = after
				continue
			}
		}
		if !bytes.HasPrefix(rest, []byte("//")) {
			break
		}
		var line []byte
		line, rest, _ = bytes.Cut(rest, []byte("\n"))
		switch line = bytes.TrimSpace(line); {
		case bytes.HasPrefix(line, []byte("//go:build")):
			modern = append(modern, string(line))
		case bytes.HasPrefix(line, []byte("// +build")):
			// Go takes the old form for a comment unless a blank line parts it from the package clause.
			if !bytes.HasPrefix(rest, []byte("package")) {
				legacy = append(legacy, string(line))
			}
		case bytes.HasPrefix(line, []byte("// Code generated ")) && bytes.HasSuffix(line, []byte(" DO NOT EDIT.")):
			h.generated = true
		}
	}
	if modern == nil {
		modern = legacy
	}
	for _, line := range modern {
		if expr, err := constraint.Parse(line); err == nil && !canBe(true, expr) {
			h.ignored = true
		}
	}
	h.after = len(rest)
	return h
}

// canBe reports whether some build that lacks the tag "ignore" may give expr the wanted value.
func canBe(want bool, expr constraint.Expr) bool {
	either := func(x, y constraint.Expr, enough bool) bool {
		if want == enough {
			return canBe(want, x) || canBe(want, y)
		}
		return canBe(want, x) && canBe(want, y)
	}
	switch e := expr.(type) {
	case *constraint.NotExpr:
		return canBe(!want, e.X)
	case *constraint.AndExpr:
		return either(e.X, e.Y, false)
	case *constraint.OrExpr:
		return either(e.X, e.Y, true)
	}
	return !want || expr.String() != "ignore"
}

// assumedName guesses a package's name without reading it: the last word of its import path that the
// importing file uses as a qualifier, as in gopkg.in/yaml.v3 or x.com/go-redis/v9. It is empty if none is.
func assumedName(importPath string, used func(name string) bool) string {
	for _, segment := range slices.Backward(strings.Split(importPath, "/")) {
		words := strings.FieldsFunc(segment, func(r rune) bool { return r == '-' || r == '.' })
		for _, word := range append([]string{strings.Join(words, "")}, words...) {
			if used(word) {
				return word
			}
		}
		if _, err := strconv.Atoi(strings.TrimPrefix(segment, "v")); err != nil {
			break
		}
	}
	return ""
}
