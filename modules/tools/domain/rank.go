package domain

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/lintel/lintel/contracts/protocol"
)

// Rank gives the specs that share a word with the query, the best first by BM25. A word of the name
// counts for more than one of the description or the schema, and a tool that is named comes first.
func Rank(specs []protocol.ToolSpec, query string) []protocol.ToolSpec {
	const saturation, lengthBias, named = 1.2, 0.5, 1000
	counts, sizes := make([]map[string]float64, len(specs)), make([]float64, len(specs))
	holders, mean := map[string]float64{}, 0.0
	for i, spec := range specs {
		counts[i] = map[string]float64{}
		add := func(text string, weight float64) {
			for _, word := range words(text) {
				counts[i][word] += weight
				sizes[i] += weight
			}
		}
		add(spec.Name, 4)
		add(spec.Description, 1)
		add(string(spec.Schema), 0.25)
		for word := range counts[i] {
			holders[word]++
		}
		mean += sizes[i] / float64(len(specs))
	}

	asked := words(query)
	names := strings.FieldsFunc(query, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ':' })
	scores := map[string]float64{}
	var found []protocol.ToolSpec
	for i, spec := range specs {
		for _, word := range asked {
			if n := counts[i][word]; n > 0 {
				rarity := math.Log(1 + (float64(len(specs))-holders[word]+0.5)/(holders[word]+0.5))
				scores[spec.Name] += rarity * n / (n + saturation*(1-lengthBias+lengthBias*sizes[i]/mean))
			}
		}
		if slices.Contains(names, spec.Name) {
			scores[spec.Name] += named
		}
		if scores[spec.Name] > 0 {
			found = append(found, spec)
		}
	}
	slices.SortStableFunc(found, func(a, b protocol.ToolSpec) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	return found
}

// words splits prose, snake_case and camelCase, and drops the commonest English endings.
func words(text string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	all := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i := range all {
		for _, ending := range []string{"s", "ing", "ed", "e", "i", "y"} {
			if stem, ok := strings.CutSuffix(all[i], ending); ok && len(stem) >= 3 {
				all[i] = stem
			}
		}
	}
	return all
}
