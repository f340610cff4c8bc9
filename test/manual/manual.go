// Package manual reads the project's Markdown, so that tests can try what it shows.
package manual

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/lintel/lintel/test/programs"
)

// Page is one Markdown file.
type Page struct {
	Path     string
	Examples []Example
	// Spans are the pieces of code in its prose and tables.
	Spans   []string
	Links   []string
	Anchors map[string]bool
}

// Example is a block of code. Its fence says "LANGUAGE [KIND [FILE]]", of which readers see only the
// colours of the first. An indented block is taken for sh.
type Example struct {
	Kind, File, Text string
	Line             int
}

// Pages are those of docs/, with README.md, CHANGELOG.md and AGENTS.md.
func Pages(t testing.TB) (pages []Page) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(programs.Root(t), pattern))
		if err != nil || len(paths) == 0 {
			t.Fatal("no pages match", pattern, err)
		}
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pages = append(pages, Parse(path, source))
		}
	}
	return pages
}

var (
	htmlLink = regexp.MustCompile(`\b(?:src|href)="([^"]*)"`)
	// notInAnchor is what GitHub drops from a heading.
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// Parse reads a page as GitHub does.
func Parse(path string, source []byte) Page {
	page := Page{Path: path, Anchors: map[string]bool{}}
	html := func(text string) {
		for _, match := range htmlLink.FindAllStringSubmatch(text, -1) {
			page.Links = append(page.Links, match[1])
		}
	}
	for _, node := range below(parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(source)) {
		switch node := node.(type) {
		case *ast.CodeBlock:
			e := Example{Kind: "sh", Text: string(node.Value.Bytes(source)), Line: 1 + bytes.Count(source[:node.Pos()], []byte("\n"))}
			if node.CodeBlockKind != ast.CodeBlockKindIndented {
				words := strings.Fields(node.Info.Value(source))
				kind := min(2, len(words))
				e.Kind, e.File = strings.Join(words[:kind], " "), strings.Join(words[kind:], " ")
			}
			page.Examples = append(page.Examples, e)
		case *ast.CodeSpan:
			page.Spans = append(page.Spans, node.Value.Value(source))
		case *ast.Link:
			page.Links = append(page.Links, node.Destination.Value(source))
		case *ast.Image:
			page.Links = append(page.Links, node.Destination.Value(source))
		case *ast.HTMLBlock:
			html(string(node.Value.Bytes(source)))
		case *ast.RawHTML:
			html(node.Value.Value(source))
		case *ast.Heading:
			name := anchor(node, source)
			for n, first := 1, name; page.Anchors[name]; n++ {
				name = fmt.Sprint(first, "-", n)
			}
			page.Anchors[name] = true
		}
	}
	return page
}

func anchor(heading ast.Node, source []byte) string {
	var title strings.Builder
	for _, node := range below(heading) {
		switch node := node.(type) {
		case *ast.Text:
			title.WriteString(node.Value.Value(source))
		case *ast.CodeSpan:
			title.WriteString(node.Value.Value(source))
		}
	}
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title.String()), ""), " ", "-")
}

func below(parent ast.Node) (all []ast.Node) {
	for child := range parent.Children() {
		all = append(append(all, child), below(child)...)
	}
	return all
}
