package domain

import (
	"bytes"
	"strings"
	"unicode/utf8"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

const (
	// longLine is where a line is given out in parts. The last heldBack bytes wait for what follows, so
	// that a secret of up to that size is never seen in halves.
	longLine = 64 << 10
	heldBack = 8 << 10
	// sample is how much of the output decides whether it is binary.
	sample = 8 << 10
)

type escape int

const (
	noEscape     escape = iota
	afterEscape         // ESC, and any intermediate bytes
	inControl           // CSI, up to its final byte
	inTextEscape        // OSC and the like, up to BEL or ST
)

// Screen turns a program's raw output into the lines that a person would be left with: no escape
// sequences, no overwritten progress and no secrets. Its memory is bounded.
type Screen struct {
	Redact func(string) string

	text     []byte // whole lines, then the line that is being written
	line     int    // where that one starts
	returned bool   // the next character starts the line afresh
	escape   escape

	total, sampled, odd int
	nul                 bool
	tail                []byte // the end of binary output, where text may follow it
}

// Write takes more output and returns the text that is now final.
func (s *Screen) Write(raw []byte) string {
	s.weigh(raw)
	if s.Binary() {
		s.text, s.line = s.text[:0], 0
		s.tail = append(s.tail, raw[max(len(raw)-sample, 0):]...)
		s.tail = s.tail[max(len(s.tail)-sample, 0):]
		return ""
	}
	for len(raw) > 0 {
		n := 0
		for s.escape == noEscape && n < len(raw) && (raw[n] >= ' ' && raw[n] != 0x7f || raw[n] == '\t') {
			n++
		}
		if n > 0 {
			s.put(raw[:n])
		} else {
			n = 1
			s.control(raw[0])
		}
		raw = raw[n:]
	}
	if len(s.text)-s.line > longLine {
		text := s.Redact(string(s.text))
		cut := plaintext.RuneStart(text, max(0, len(text)-heldBack))
		s.text, s.line = append(s.text[:0], text[cut:]...), 0
		return printable(text[:cut])
	}
	if s.line == 0 {
		return ""
	}
	final := s.clean(s.text[:s.line])
	s.text, s.line = append(s.text[:0], s.text[s.line:]...), 0
	return final
}

func (s *Screen) put(text []byte) {
	if s.returned {
		s.text, s.returned = s.text[:s.line], false
	}
	s.text = append(s.text, text...)
}

func (s *Screen) control(c byte) {
	switch {
	case c == '\n':
		s.text = append(s.text, c)
		s.line, s.returned, s.escape = len(s.text), false, noEscape // a broken sequence costs one line at most
	case c == 0x1b:
		s.escape = afterEscape
	case s.escape != noEscape:
		s.skip(c)
	case c == '\r':
		s.returned = true
	case c == '\b':
		_, size := utf8.DecodeLastRune(s.text[s.line:])
		s.text = s.text[:len(s.text)-size]
	case c == 0:
		s.put([]byte("␀"))
	}
}

// skip takes one byte of an escape sequence.
func (s *Screen) skip(c byte) {
	switch {
	case s.escape == afterEscape && c == '[':
		s.escape = inControl
	case s.escape == afterEscape && strings.IndexByte("]PX^_", c) >= 0:
		s.escape = inTextEscape
	case s.escape == inControl && c >= '@':
		s.escape, s.returned = noEscape, s.returned || c == 'G' // Node's spinners go to a column in place of \r
	case s.escape == afterEscape && c >= '0', s.escape == inTextEscape && c == '\a':
		s.escape = noEscape
	}
}

func (s *Screen) weigh(raw []byte) {
	s.total += len(raw)
	raw = raw[:min(len(raw), sample-s.sampled)]
	s.sampled += len(raw)
	s.nul = s.nul || bytes.IndexByte(raw, 0) >= 0
	for _, r := range string(raw) {
		if isOdd(r) {
			s.odd++
		}
	}
}

func isOdd(r rune) bool { return r == utf8.RuneError || r < '\a' || r > '\r' && r < ' ' && r != 0x1b }

// Binary reports whether the output is no text. Names that are parted by NULs still are.
func (s *Screen) Binary() bool { return s.nul && s.sampled >= 16 && s.odd*4 > s.sampled }

// Total is the number of raw bytes.
func (s *Screen) Total() int { return s.total }

// Unfinished gives the line that is being written, such as a prompt. A last word that may be the first
// half of a secret is left out.
func (s *Screen) Unfinished() string {
	return strings.TrimRightFunc(s.Redact(strings.ToValidUTF8(string(s.text), "")), func(r rune) bool {
		return r < utf8.RuneSelf && r != ' ' && !strings.ContainsRune(`:>?)]%$#`, r)
	})
}

// End gives what is left when the program has exited.
func (s *Screen) End() string {
	if s.Binary() {
		return s.sequel()
	}
	rest := s.clean(s.text)
	s.text, s.line = nil, 0
	return rest
}

// sequel gives the lines that follow binary output: a later command's, or the sandbox's notes.
func (s *Screen) sequel() string {
	odd := bytes.LastIndexFunc(s.tail, isOdd)
	lines := s.tail[odd+1:]
	if len(s.tail) == sample && odd < utf8.UTFMax { // the cut may have halved a secret
		_, lines, _ = bytes.Cut(lines, []byte("\n"))
	}
	if s.tail = nil; !bytes.HasSuffix(lines, []byte("\n")) {
		return ""
	}
	fresh := Screen{Redact: s.Redact}
	return fresh.Write(lines)
}

func (s *Screen) clean(text []byte) string { return printable(s.Redact(string(text))) }

// printable replaces invalid bytes, and the control characters past ASCII, which all start with 0xC2.
func printable(text string) string {
	if text = strings.ToValidUTF8(text, "?"); strings.IndexByte(text, 0xc2) < 0 {
		return text
	}
	return plaintext.Mask(text, func(r rune) bool { return r >= 0x80 && r < 0xa0 })
}
