package domain_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/tools/domain"
)

func some(r *rand.Rand, n int, pieces ...string) (text string) {
	for range 1 + r.IntN(n) {
		text += pieces[r.IntN(len(pieces))]
	}
	return text
}

func agree(t *testing.T, expression string, texts ...string) {
	t.Helper()
	oracle, err := regexp.Compile(expression)
	if err != nil {
		return
	}
	pattern, err := domain.NewPattern(expression, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		var want []int
		at := 0
		for line := range strings.Lines(text) {
			if oracle.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\r\n"), "\n")) {
				want = append(want, at)
			}
			at += len(line)
		}
		if got := slices.Collect(pattern.Lines([]byte(text))); !slices.Equal(got, want) {
			t.Fatalf("%q in %.200q: lines at %v, want %v", expression, text, got, want)
		}
	}
}

func TestPatternAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 6000 {
		expression := some(r, 6, "Qzks", "zqW", "k", "s", "é", "世界", "(?i)", "|", "|", ".", "*", "+", "?", "^", "$", `\b`, `\B`, `\w`, `\s`, "[^q]", "(Qz|ks)", "(zq)", "(?:W|)", "{2}", " ")
		var texts []string
		for range 4 {
			texts = append(texts, some(r, 30, "Qz", "qz", "ks", "KS", "\u212aſ", "zq", "W", "é", "É", "世界", " ", "\n", "\r\n", "\r", "\xff"))
		}
		agree(t, expression, texts...)
	}
}

func TestPatternWithMoreStatesThanFit(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	for range 600 {
		text.WriteString(some(r, 80, "a", "b") + "\n")
	}
	agree(t, "a[ab]{14}$", text.String())
}
