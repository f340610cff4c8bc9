package domain

import (
	"cmp"
	"slices"
	"strings"
)

// Rank gives the limit best of the paths that hold the characters of query in order, whatever their case.
func Rank(paths []string, query string, limit int) []string {
	type match struct {
		path  string
		score int
	}
	order := func(a, b match) int { return cmp.Or(b.score-a.score, strings.Compare(a.path, b.path)) }
	query = strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(query, `\`, "/"), "./"))
	var best []match
	for _, path := range paths {
		score, ok := fit(strings.ToLower(path), query)
		if !ok {
			continue
		}
		if at, _ := slices.BinarySearchFunc(best, match{path, score}, order); at < limit {
			best = slices.Insert(best[:min(len(best), limit-1)], at, match{path, score})
		}
	}
	ranked := make([]string, len(best))
	for i, m := range best {
		ranked[i] = m.path
	}
	return ranked
}

// fit prefers a match in the last name to one in the folders, a run of characters to scattered ones,
// and short, shallow and visible paths to others.
func fit(path, query string) (score int, ok bool) {
	if score, ok = scattered(path, query); !ok || path == query && strings.HasSuffix(path, "/") {
		return 0, false
	}
	bare := strings.TrimSuffix(path, "/")
	name := bare[strings.LastIndexByte(bare, '/')+1:]
	switch {
	case strings.HasPrefix(name, query):
		score = 4000
	case strings.Contains(name, query):
		score = 3000
	case strings.Contains(path, query):
		score = 2000
	default:
		if inName, ok := scattered(name, query); ok {
			score = max(score, inName+40)
		}
		score = max(score, spanning(bare[:len(bare)-len(name)], name, query))
	}
	if path[0] == '.' {
		score -= 30
	}
	if query != "" {
		score -= len(path) / 2
	}
	return score - 40*strings.Count(bare, "/")/(1+min(len(query), 4)), true
}

// spanning scores a query that starts in a file's folders and ends with the start of its name, as high as one within the name.
func spanning(folders, name, query string) (score int) {
	const least = 3
	split := 1
	for split <= len(query)-least && !strings.HasPrefix(name, query[split:]) {
		split++
	}
	for more := split <= len(query)-least; more; _, folders, more = strings.Cut(folders, "/") {
		if inFolders, ok := scattered(folders, query[:split]); ok {
			inName, _ := scattered(name, query[split:])
			score = max(score, inFolders+inName+40)
		}
	}
	return score
}

// scattered rewards the characters that follow the one before, or begin a word.
func scattered(text, query string) (score int, ok bool) {
	from := 0
	for i, c := range query {
		skip := strings.IndexRune(text[from:], c)
		if skip < 0 {
			return 0, false
		}
		at := from + skip
		switch {
		case skip == 0 && i > 0:
			score += 16
		case at == 0 || strings.IndexByte("/_-. ", text[at-1]) >= 0:
			score += 12
		}
		from = at + len(string(c))
	}
	return score, true
}
