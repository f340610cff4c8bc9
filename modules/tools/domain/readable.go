package domain

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// Readable gives a page's text with a little Markdown: headings, lists, links, tables and code. Scripts,
// styles, navigation and hidden parts are left out.
func Readable(page *html.Node, base *url.URL) string {
	p := prose{base: base}
	p.children(page)
	return strings.TrimSpace(p.text.String())
}

type prose struct {
	base   *url.URL
	text   strings.Builder
	breaks int    // line breaks that are owed before the next word
	lead   string // what is owed after them, such as a bullet
	space  bool
	depth  int // of lists
}

func (p *prose) write(word string) {
	if p.breaks == 0 && p.space {
		p.text.WriteByte(' ')
	}
	p.text.WriteString(strings.Repeat("\n", p.breaks) + p.lead + word)
	p.breaks, p.lead, p.space = 0, "", false
}

func (p *prose) children(n *html.Node) {
	for child := range n.ChildNodes() {
		switch child.Type {
		case html.TextNode:
			p.space = p.space || strings.TrimLeftFunc(child.Data, unicode.IsSpace) != child.Data
			if words := strings.Fields(child.Data); len(words) > 0 {
				p.write(strings.Join(words, " "))
				p.space = strings.TrimRightFunc(child.Data, unicode.IsSpace) != child.Data
			}
		case html.ElementNode:
			if _, hidden := attribute(child, "hidden"); !hidden {
				p.element(child)
			}
		}
	}
}

func (p *prose) block(n *html.Node, breaks int, lead string) {
	p.breaks, p.lead = max(p.breaks, breaks), p.lead+lead
	p.children(n)
	p.breaks, p.lead = max(p.breaks, breaks), strings.TrimSuffix(p.lead, lead)
}

func (p *prose) element(n *html.Node) {
	switch n.Data {
	case "script", "style", "noscript", "template", "svg", "iframe", "nav", "select":
	case "h1", "h2", "h3", "h4", "h5", "h6":
		p.block(n, 2, strings.Repeat("#", int(n.Data[1]-'0'))+" ")
	case "title", "p", "table", "blockquote", "section", "article", "dl", "figure", "hr":
		p.block(n, 2, "")
	case "div", "br", "tr", "dt", "dd", "header", "footer", "main", "aside", "summary", "caption":
		p.block(n, 1, "")
	case "ul", "ol":
		p.depth++
		p.block(n, 1, "")
		p.depth--
	case "li":
		p.block(n, 1, strings.Repeat("  ", min(max(p.depth-1, 0), 8))+"- ")
	case "td", "th":
		p.space = true
		p.write("|")
		p.space = true
		p.children(n)
	case "pre":
		p.breaks = 2
		p.write("```\n" + strings.Trim(verbatim(n), "\n") + "\n```")
		p.breaks = 2
	case "code":
		p.write("`" + verbatim(n) + "`")
	case "img":
		if alt, _ := attribute(n, "alt"); alt != "" {
			p.write(fmt.Sprintf("[image: %s]", alt))
		}
	case "a":
		p.link(n)
	default:
		p.children(n)
	}
}

func (p *prose) link(n *html.Node) {
	before := p.text.Len()
	p.children(n)
	href, _ := attribute(n, "href")
	target, err := p.base.Parse(href)
	if err == nil && p.text.Len() > before && href != "" && href[0] != '#' && strings.HasPrefix(target.Scheme, "http") {
		fmt.Fprintf(&p.text, " <%s>", target)
	}
}

func verbatim(n *html.Node) string {
	var text strings.Builder
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		} else if inner.Data == "br" {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

func attribute(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}
