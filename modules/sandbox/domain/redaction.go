package domain

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

const mark = "[redacted]"

// Redactions map secret text to what is shown in its place.
type Redactions map[string]string

// Replacer prefers the longest match, so that no secret leaves the tail of another behind.
func (r Redactions) Replacer() *strings.Replacer {
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(r), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, text, r[text])
	}
	return strings.NewReplacer(pairs...)
}

// Value adds a secret wherever it appears, unless ordinary text is likely to hold it too: replacing
// the password "postgres" everywhere would garble the code that the model reads.
func (r Redactions) Value(value string) {
	word := !strings.ContainsFunc(value, func(c rune) bool { return !unicode.IsLetter(c) && c != '_' })
	if len(value) >= 16 || len(value) >= 8 && !word {
		r[value] = mark
	}
}

// Variable adds what is secret in a variable; assignment is how it was written, up to the value.
func (r Redactions) Variable(name, assignment, value string) {
	r.Logins(value)
	r.keyLines(value)
	if !secretName(name) || value == "" || isReference(value) {
		return
	}
	r.Value(value)
	r[assignment+value] = assignment + mark
}

// Logins adds the passwords of the URLs in text.
func (r Redactions) Logins(text string) {
	for _, login := range logins(text) {
		if user, password, _ := strings.Cut(login, ":"); password != "" && !isReference(password) {
			r["//"+login+"@"] = "//" + user + ":" + mark + "@"
			r.Value(password)
		}
	}
}

// isReference tells values that only point to a secret, or switch something on or off.
func isReference(value string) bool {
	switch strings.ToLower(value) {
	case "true", "false", "0", "1":
		return true
	}
	name, variable := strings.CutPrefix(value, "$")
	return variable && (strings.HasPrefix(name, "{") || strings.HasPrefix(name, "(") || name == strings.ToUpper(name)) ||
		strings.HasPrefix(value, "/") && strings.Count(value, "/") > 1 && !strings.ContainsAny(value, "+=") && len(value) != 40 ||
		strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/")
}

// keyLines adds private keys line by line, since a search or head shows only some lines.
func (r Redactions) keyLines(text string) {
	if !hasPrivateKey(text) {
		return
	}
	inside := false
	for line := range strings.Lines(strings.ReplaceAll(text, `\n`, "\n")) {
		if strings.Contains(line, "-----") {
			inside = strings.Contains(line, "BEGIN") && strings.Contains(line, "PRIVATE KEY")
		} else if line = strings.TrimSpace(line); inside && len(line) >= 8 {
			r[line] = mark
		}
	}
}

// SecretsIn finds the secrets in a secret file: keys, passwords in URLs, and the values of
// assignments whose name or look says so. PORT=3000 is none.
func SecretsIn(content string) Redactions {
	r := Redactions{}
	content = strings.TrimPrefix(content, "\ufeff")
	r.keyLines(content)
	r.Logins(content)
	if whole := strings.TrimSpace(content); looksRandom(whole) && !strings.Contains(strings.TrimRight(whole, "="), "=") {
		r.Value(whole)
	}
	var open byte // the quote of a secret value that goes on in the next line
	for line := range strings.Lines(content) {
		if open != 0 {
			text := untilQuote(line, open)
			if r.Value(strings.TrimSpace(text)); text != line {
				open = 0
			}
		}
		line = strings.TrimPrefix(strings.TrimLeft(strings.TrimSpace(line), "# "), "export ")
		name, rest, ok := strings.Cut(line, "=")
		if !ok || strings.ContainsAny(strings.TrimSpace(name), " \t") {
			continue
		}
		value := strings.TrimLeft(rest, " \t")
		if value != "" && strings.Contains("\"'`", value[:1]) {
			quote := value[:1]
			value = value[1:]
			line = line[:len(line)-len(value)]
			whole := value
			if value = untilQuote(value, quote[0]); value == whole && secretName(name) {
				open = quote[0]
			}
		} else {
			line = line[:len(line)-len(value)]
			value, _, _ = strings.Cut(value, " #")
			value = strings.TrimSpace(value)
		}
		r.Variable(name, line, value)
		if looksRandom(value) && !isReference(value) {
			r.Value(value)
		}
	}
	return r
}

func untilQuote(text string, quote byte) string {
	for i := 0; i < len(text); i++ {
		if text[i] == quote {
			return text[:i]
		} else if text[i] == '\\' && quote == '"' {
			i++
		}
	}
	return text
}

// looksRandom tells tokens from host names, model names and versions by a long run of letters and digits.
func looksRandom(value string) bool {
	if strings.ContainsFunc(value, unicode.IsSpace) {
		return false
	}
	for run := range strings.FieldsFuncSeq(value, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		if len(run) >= 16 && strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter) {
			return true
		}
	}
	return false
}
