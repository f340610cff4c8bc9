package domain_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"reflect"
	"slices"
	"strings"
	"testing"

	patch "github.com/lintel/lintel/modules/patch/contract"
	"github.com/lintel/lintel/modules/patch/domain"
)

// A hunk that is cut from a file changes the lines that it names, and no other byte.
func FuzzHunk(f *testing.F) {
	f.Add("a\nb\nc\nd\n", "x", uint8(1), uint8(1), uint8(1), false)
	f.Add("}\n\n}\n\n}\n\tend\n", "\tnew", uint8(2), uint8(0), uint8(2), true)
	f.Fuzz(func(t *testing.T, content, added string, at, removed, around uint8, crlf bool) {
		if all := content + added; strings.ContainsAny(all, "\r\ufeff") || strings.Contains(added, "\n") || !strings.HasSuffix(content, "\n") {
			return
		}
		lines := slices.Collect(strings.Lines(content))
		from := int(at) % len(lines)
		to := min(from+int(removed%4), len(lines))
		first, last := max(from-1-int(around%3), 0), min(to+1+int(around%3), len(lines))
		marked := func(mark string, lines []string) (text string) {
			for _, line := range lines {
				text += mark + line
			}
			return text
		}
		source := fmt.Sprintf("*** Begin Patch\n*** Update File: f\n@@ -%d,%d +%[1]d @@\n%[3]s%s+%s\n%s*** End Patch\n",
			first+1, last-first, marked(" ", lines[first:from]), marked("-", lines[from:to]), added, marked(" ", lines[to:last]))
		sections, err := domain.Parse(source)
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Join(lines[:from], "") + added + "\n" + strings.Join(lines[to:], "")
		if crlf {
			content, want = strings.ReplaceAll(content, "\n", "\r\n"), strings.ReplaceAll(want, "\n", "\r\n")
		}
		if got, err := domain.ApplyHunks([]byte(content), sections[0].Hunks); err == nil && string(got) != want {
			t.Errorf("%s\ngave %q, want %q", source, got, want)
		}
	})
}

// A patch reads the same with a BOM and CRLF.
func FuzzParse(f *testing.F) {
	f.Add("*** Add File: a b\n+x\n\n+y\n*** Delete File: c\n*** Update File: d\n*** Move to: e\n@@ f\n@@ -1,2 +1 @@ g\n a\n-b\n\\ No newline at end of file\n*** End of File\n")
	f.Fuzz(func(t *testing.T, body string) {
		source := "*** Begin Patch\n" + strings.ReplaceAll(body, "\r", "") + "*** End Patch\n"
		clean, err := domain.Parse(source)
		saved, savedErr := domain.Parse("\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"))
		if (err == nil) != (savedErr == nil) || err == nil && !reflect.DeepEqual(clean, saved) {
			t.Errorf("clean: %+v, %v\nsaved: %+v, %v", clean, err, saved, savedErr)
		}
	})
}

// Text that stands in a file once is replaced as strings.Replace would.
func FuzzReplace(f *testing.F) {
	f.Add("one two\nthree\n", "two\nth", "2\n3", false)
	f.Add("aaa\naa", "aa", "b", true)
	f.Fuzz(func(t *testing.T, content, old, with string, all bool) {
		got, err := domain.Replace([]byte(content), patch.Edit{Old: old, New: with, All: all})
		if err == nil && strings.Contains(content, old) && !strings.ContainsAny(content+old+with, "\r\ufeff") && string(got) != strings.ReplaceAll(content, old, with) {
			t.Errorf("got %q", got)
		}
	})
}

// The hunks of a unified diff, read by their numbers alone, lead from one text to the other.
func FuzzDiff(f *testing.F) {
	f.Add("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk", "b\nc\nd\ne\nf\ng\nh\ni\nj\r\nk\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		diff := domain.Diff("f", "f", &patch.File{Data: []byte(before)}, &patch.File{Data: []byte(after)})
		if strings.Contains(before+after, "\x00") {
			return
		}
		old, next, got := slices.Collect(strings.Lines(before)), 0, ""
		lines := slices.Collect(strings.Lines(diff))
		for i := 3; i < len(lines); i++ {
			mark, text := lines[i][0], lines[i][1:]
			if i+1 < len(lines) && lines[i+1][0] == '\\' {
				text = strings.TrimSuffix(text, "\n")
			}
			switch mark {
			case '@':
				start, count := 0, 1
				_, _ = fmt.Sscanf(text, "@ -%d,%d", &start, &count) // a count of 1 is left out
				start -= min(count, 1)
				got, next = got+strings.Join(old[next:start], ""), start
			case ' ', '-':
				if next++; old[next-1] != text {
					t.Fatalf("line %d is not %q in\n%s", next, text, diff)
				}
			}
			if mark == ' ' || mark == '+' {
				got += text
			}
		}
		if got += strings.Join(old[next:], ""); got != after {
			t.Errorf("%s\nleads to %q", diff, got)
		}
	})
}

// The check that parses only what has changed agrees with go/parser on the whole file.
func FuzzSyntaxErrors(f *testing.F) {
	const before = "package p\n\nimport \"a\"\n\nfunc f() {\n\tx := `\nfunc g() {\n`\n}\n\n/*\nvar y\n*/\ntype t struct{}\n\nvar z = 1\n"
	f.Add("}", uint8(30), uint8(0))
	f.Add("\nimport \"b\"\n", uint8(90), uint8(2))
	f.Fuzz(func(t *testing.T, with string, at, removed uint8) {
		from := int(at) % len(before)
		after := before[:from] + with + before[min(from+int(removed), len(before)):]
		_, err := parser.ParseFile(token.NewFileSet(), "", after, parser.SkipObjectResolution)
		if found := domain.NewSyntaxErrors([]byte(before), []byte(after)); (len(found) > 0) != (err != nil) {
			t.Errorf("in %q it finds %q, and go/parser %v", after, found, err)
		}
	})
}
