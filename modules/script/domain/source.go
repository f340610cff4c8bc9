package domain

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
)

// MaxSource is the most bytes of a workflow, all of which a person is asked to read.
const MaxSource = 256 << 10

// Tidy gives the one form of a script, however its editor saved it.
func Tidy(source string) string {
	return strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(source, "\uFEFF"), "\r\n", "\n"), "\n") + "\n"
}

// CheckSource refuses a tidy script that a screen would not show as it runs.
func CheckSource(source string) error {
	switch {
	case strings.TrimSpace(source) == "":
		return protocol.Errorf(protocol.CodeInvalid, "the script is empty")
	case len(source) > MaxSource:
		return protocol.Errorf(protocol.CodeInvalid, "the script is larger than the limit of %d KiB", MaxSource>>10)
	case !utf8.ValidString(source):
		return protocol.Errorf(protocol.CodeInvalid, "the script is not UTF-8")
	}
	if i := strings.IndexFunc(source, misleads); i >= 0 {
		r, _ := utf8.DecodeRuneInString(source[i:])
		return protocol.Errorf(protocol.CodeInvalid, `line %d holds the invisible character %U; write it as \u%04X`, strings.Count(source[:i], "\n")+1, r, r)
	}
	return nil
}

func misleads(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Visible writes the characters that a terminal would obey as escapes, which keeps JSON valid.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if misleads(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// CheckName refuses a name that is not a plain file's name on every system.
func CheckName(name string) error {
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	if name == "" || len(name) > 64 || name[0] == '-' || strings.ContainsFunc(name, odd) {
		return protocol.Errorf(protocol.CodeInvalid, "%q cannot name a workflow; use up to 64 letters, digits, - and _", name)
	}
	return nil
}

// Saved describes a script by the comment on its first line.
func Saved(name, origin string, source []byte) protocol.Workflow {
	saved := protocol.Workflow{Name: name, Origin: origin, Script: Tidy(string(source))}
	if comment, ok := strings.CutPrefix(saved.Script, "//"); ok {
		saved.Description = Line(comment)
	}
	return saved
}

// Line gives the start of a text's first line.
func Line(text string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return fmt.Sprintf("%.120s", first)
}

// Question shows a person the exact script, in a fence that no line of it can close.
func Question(reason, source string, args protocol.JSON) protocol.Approval {
	longest, run := 2, 0
	for _, b := range []byte(source + string(args)) {
		if run++; b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	text := fence + "js\n" + source + fence
	if len(args) > 0 {
		text += "\nargs:\n" + fence + "json\n" + Visible(string(args)) + "\n" + fence
	}
	return protocol.Approval{Reason: reason, Text: text}
}

// Digest names a text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
