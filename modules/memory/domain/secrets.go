package domain

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var keyForms = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY|hooks\.slack\.com/services/\w+/\w+/\w+|\b(?:` + strings.Join([]string{
		`sk-(?:[a-z0-9]+-){0,3}[\w-]*[A-Za-z0-9]{20}`, `sk-(?:ant|proj)-[\w-]{32}`, `[sr]k_(?:live|test)_\w{16}`, // model providers, Stripe
		`gh[pousr]_\w{30}`, `github_pat_\w{30}`, `glpat-[\w-]{20}`, `(?:npm|hf|gsk)_[A-Za-z0-9]{30}`, `pypi-AgE[\w-]{30}`,
		`xox[abeprs]-\d[\w-]{10}`, `(?:AKIA|ASIA)[A-Z0-9]{16}\b`, `AIza[\w-]{35}`, `ya29\.[\w-]{20}`, `SG\.[\w-]{20,}\.[\w-]{20}`,
		`AGE-SECRET-KEY-1\w{20}`, `eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8}`, // JSON web tokens
	}, "|") + `)`)
})

var urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^\s/:@]*:([^\s/@]+)@`) })

var labelledValue = sync.OnceValue(func() *regexp.Regexp {
	const label = `(?:password|passwd|passphrase|secret|token|(?:api|access|secret)[ _-]?key)`
	return regexp.MustCompile(`(?i)(?:` + label + `["'*\x60]*(?:\s*[=:]|\s+is\s)|\bbearer\s)\s*["'\x60]?([^\s"'\x60]{7,})`)
})

// Secret says what kind of secret a text seems to hold, without quoting it. It is empty if there is none.
// Redact knows the secrets of this machine.
func Secret(text string, redact func(string) string) string {
	if redact(text) != text {
		return "a secret from this machine's keys, variables or secret files"
	}
	if keyForms().MatchString(text) {
		return "a key or token in a well-known form"
	}
	for _, match := range urlPassword().FindAllStringSubmatch(text, -1) {
		if !placeholder(match[1]) {
			return "a URL with a password"
		}
	}
	for _, match := range labelledValue().FindAllStringSubmatch(text, -1) {
		if value := match[1]; !placeholder(value) && strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter) {
			return "a password or token with its value"
		}
	}
	return ""
}

// placeholder reports whether a value only stands for a secret, or says where one is.
func placeholder(value string) bool {
	variable := value == strings.ToUpper(value) && (strings.Contains(value, "_") || !strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter))
	return variable || strings.ContainsAny(value[:1], "$<{[*~/.") || strings.Contains(value, "://")
}
