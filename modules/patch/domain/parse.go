package domain

import (
	"slices"
	"strconv"
	"strings"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

const (
	beginMark = "*** Begin Patch"
	endMark   = "*** End Patch"
	eofMark   = "*** End of File"
	moveMark  = "*** Move to:"
)

// Parse reads a patch in the apply_patch format. Every error is a *patch.Refusal.
func Parse(source string) ([]Section, error) {
	if len(source) > patch.MaxPatchSize {
		return nil, patch.Refuse("the patch is larger than the limit of %d MiB; send it in parts", patch.MaxPatchSize>>20)
	}
	if strings.Count(source, "\n") > patch.MaxPatchLines {
		return nil, patch.Refuse("the patch has more than the limit of %d lines; send it in parts", patch.MaxPatchLines)
	}
	p, err := unwrap(strings.Split(strings.TrimPrefix(source, bom), "\n"))
	if err != nil {
		return nil, err
	}
	var sections []Section
	for p.skipBlank(); p.more(); p.skipBlank() {
		s, err := p.section()
		if err != nil {
			return nil, err
		}
		sections = append(sections, s)
	}
	if len(sections) == 0 {
		return nil, patch.Refuse("the patch is empty: it names no file")
	}
	return sections, nil
}

// reader walks the lines of a patch, which end before its end mark.
type reader struct {
	lines []string
	at    int
}

// unwrap finds the patch inside a heredoc or a code fence, and undoes the indentation and the line
// endings that it has as a whole. Other text around it may have been meant to act, so it is refused.
func unwrap(lines []string) (*reader, error) {
	closers := []string{"", "```", endMark}
	begin := 0
	for ; begin < len(lines) && strings.TrimSpace(lines[begin]) != beginMark; begin++ {
		l := strings.TrimSpace(lines[begin])
		command, word, heredoc := strings.Cut(l, "<<")
		switch command = strings.TrimSpace(command); {
		case heredoc && (command == "" || command == "apply_patch") && len(closers) == 3:
			closers = append(closers, strings.Trim(word, `-'" `))
		case strings.HasPrefix(l, beginMark+"\r"):
			return nil, patch.Refuse("the patch's lines end in CR alone; end them in LF or CRLF")
		case strings.Contains(l, "\x00"):
			return nil, patch.Refuse("the patch holds NUL bytes, as UTF-16 does; send it as UTF-8")
		case l != "" && !strings.HasPrefix(l, "```"):
			return nil, patch.Refuse("a patch starts with the line %q, not %s", beginMark, quote(l))
		}
	}
	if begin == len(lines) {
		return nil, patch.Refuse("the patch is empty: it has no line %q", beginMark)
	}
	margin, crlf := indentOf(lines[begin]), strings.HasSuffix(lines[begin], "\r")
	end := -1
	for i := len(lines) - 1; i > begin; i-- {
		l := strings.TrimSpace(lines[i])
		// Further up, an indented end mark is a line of context.
		if l == endMark && (end < 0 || indentOf(lines[i]) == margin) {
			end = i
		}
	}
	if end < 0 {
		return nil, patch.Refuse("the patch has no line %q, so it may have been cut off; send it whole", endMark)
	}
	for i, l := range lines[end:] {
		if !slices.Contains(closers, strings.TrimSpace(l)) {
			return nil, patch.Refuse("line %d of the patch: %s follows %q; put every section in one patch", end+i+1, quote(l), endMark)
		}
	}
	if indentOf(lines[end]) != margin {
		margin = ""
	}
	for i := begin; i < end; i++ {
		lines[i] = strings.TrimPrefix(lines[i], margin)
		if crlf {
			lines[i] = strings.TrimSuffix(lines[i], "\r")
		}
	}
	return &reader{lines: lines[:end], at: begin + 1}, nil
}

func (p *reader) more() bool { return p.at < len(p.lines) }

func (p *reader) sees(prefix string) bool {
	return p.more() && strings.HasPrefix(p.lines[p.at], prefix)
}

func (p *reader) skipBlank() {
	for p.more() && strings.TrimSpace(p.lines[p.at]) == "" {
		p.at++
	}
}

// take consumes a line that starts with mark, and returns the rest of it.
func (p *reader) take(mark string) (string, bool) {
	if !p.sees(mark) {
		return "", false
	}
	p.at++
	return strings.TrimSpace(p.lines[p.at-1][len(mark):]), true
}

func (p *reader) unexpected(want string) error {
	return patch.Refuse("line %d of the patch: found %s, but %s", p.at+1, quote(p.lines[p.at]), want)
}

func (p *reader) section() (Section, error) {
	p.lines[p.at] = strings.TrimSpace(p.lines[p.at])
	if path, ok := p.take("*** Add File:"); ok {
		content, err := p.content()
		return Section{Verb: Add, Path: path, Content: content}, err
	}
	if path, ok := p.take("*** Delete File:"); ok {
		return Section{Verb: Delete, Path: path}, nil
	}
	if path, ok := p.take("*** Update File:"); ok {
		return p.update(path)
	}
	return Section{}, p.unexpected(`a section starts with "*** Add File: PATH", "*** Update File: PATH" or "*** Delete File: PATH"`)
}

// content reads an added file. Bare blank lines count inside it, and only part sections after it.
func (p *reader) content() ([]byte, error) {
	var content []byte
	size := 0
	for ; p.more() && !p.sees("***"); p.at++ {
		text, marked := strings.CutPrefix(p.lines[p.at], "+")
		if !marked && strings.TrimSpace(text) != "" {
			return nil, p.unexpected(`each line of an added file starts with "+"`)
		}
		content = append(append(content, text...), '\n')
		if marked {
			size = len(content)
		}
	}
	p.take(eofMark)
	return content[:size], nil
}

func (p *reader) update(path string) (Section, error) {
	s := Section{Verb: Update, Path: path}
	var changes bool
	if s.MoveTo, changes = p.take(moveMark); changes && s.MoveTo == "" {
		return s, patch.Refuse("line %d of the patch: %q needs a path", p.at, moveMark)
	}
	for {
		start := p.at
		if p.skipBlank(); !p.more() || p.sees("***") {
			break
		}
		if !p.sees("@@") {
			p.at = start // the blank lines are context
		}
		h, err := p.hunk()
		if err != nil {
			return s, err
		}
		if len(h.lines) > 0 {
			s.Hunks = append(s.Hunks, h)
			changes = changes || h.shape().changes
		}
	}
	if !changes {
		return s, patch.Refuse(`the section for %s changes nothing: it needs lines that start with "-" or "+"`, quote(path))
	}
	return s, nil
}

func (p *reader) hunk() (Hunk, error) {
	var h Hunk
	for rest, ok := p.take("@@"); ok; rest, ok = p.take("@@") {
		if unified := parseHeader(rest); unified != nil {
			h.header = unified
		} else if anchor := strings.TrimSpace(strings.TrimSuffix(rest, "@@")); anchor != "" {
			h.anchors = append(h.anchors, anchor)
		}
	}
	size := 0 // without the bare blank lines at the end, which only part hunks
	for ; p.more() && !p.sees("@@") && !p.sees("***"); p.at++ {
		switch l := strings.TrimSuffix(p.lines[p.at], "\r"); {
		case l == "":
			h.lines = append(h.lines, line{op: kept})
		case l[0] == kept || l[0] == removed || l[0] == added:
			h.lines = append(h.lines, line{l[0], l[1:]})
			size = len(h.lines)
		case strings.HasPrefix(l, `\ No newline`) && size > 0:
			op := h.lines[size-1].op
			h.atEnd, h.oldOpen, h.newOpen = true, h.oldOpen || op != added, h.newOpen || op != removed
		default:
			return h, p.unexpected(`each line of a hunk starts with a space (kept), "-" (removed) or "+" (added)`)
		}
	}
	h.lines = h.lines[:size]
	if _, ok := p.take(eofMark); ok {
		h.atEnd = true
	}
	return h, nil
}

// parseHeader reads what follows "@@" in a unified diff, and returns nil for anything else.
func parseHeader(rest string) *header {
	ranges, heading, _ := strings.Cut(rest, "@@")
	before, after, ok := strings.Cut(strings.TrimSpace(ranges), " +")
	before, signed := strings.CutPrefix(before, "-")
	if !ok || !signed || strings.Trim(before+after, "0123456789,") != "" {
		return nil
	}
	first, second, counted := strings.Cut(before, ",")
	start, err := strconv.Atoi(first)
	count := 1
	if err == nil && counted {
		count, err = strconv.Atoi(second)
	}
	if err != nil {
		return nil
	}
	return &header{start, count, strings.TrimSpace(heading)}
}
