package yamldoc_test

import (
	"fmt"
	"strings"
	"testing"

	yamldoc "github.com/lintel/lintel/modules/yamldoc/contract"
)

// numbered repeats a format, which gets the number of the round and of the one before.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

func TestWhatWouldCostTooMuchIsRefused(t *testing.T) {
	var stairs string
	for i := range 70 {
		stairs += strings.Repeat(" ", i) + "a:\n"
	}
	for _, c := range []struct{ text, want string }{
		{strings.Repeat("a", yamldoc.MaxSize+1), "larger than the limit of 1 MiB"},
		{strings.Repeat("[", 200_000), "100000 punctuation marks"},
		{strings.Repeat("[", 70), "64 levels"},
		{strings.Repeat("[a: ", 70), "64 levels"},
		{strings.Repeat("- ", 70) + "a", "64 levels"},
		{strings.Repeat("? ", 70) + "a", "64 levels"},
		{stairs, "line 65: it is nested"},
		{strings.Repeat("{"+strings.Repeat("k", 1000)+": ", 3), "2048 bytes of keys"},
		{strings.Repeat("k", 1025) + ": 1", "1024 bytes"},
		{numbered("&a%d k%d:\n- 1\n", 2001), "2000 keys"},
		{strings.Repeat("---\n~\n", 101), "more than one YAML document"},
		{"a: 1\n---\nb: 2", "line 3: a second YAML document"},
		{"a0: &a0 x\n" + numbered("a%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", 60), "aliases written out"},
		{"a0: &a0 {k: v}\n" + numbered("a%d: &a%[1]d {<<: [*a%[2]d, *a%[2]d]}\n", 60), "aliases written out"},
		{"[&a " + strings.Repeat("x", 100_000) + strings.Repeat(", *a", 100) + "]", "aliases written out"},
		{"a: &a 1\nb: &a [*a]", "line 2: an unknown alias"},
	} {
		if _, err := yamldoc.Parse(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestLargeOrdinaryDocumentsAreRead(t *testing.T) {
	for _, entry := range []string{
		"- {id: m%d, roots: [a-b/m%d], layers: *l, url: 'https://a.example'}\n",
		"  - id: m%d # note\n    roots:\n    - m%d\n    layers: {<<: *l,\n  app: b}\n",
	} {
		var got struct{ Modules []struct{ ID string } }
		if err := yamldoc.Unmarshal("l: &l {domain: a}\nmodules:\n"+numbered(entry, 2500), &got); err != nil || len(got.Modules) != 2500 {
			t.Errorf("%q: %d entries, %v", entry, len(got.Modules), err)
		}
	}
}
