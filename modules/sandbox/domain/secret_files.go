package domain

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Suspicion is what a file's name says about it.
type Suspicion int

// The degrees of Suspicion.
const (
	Innocent Suspicion = iota
	// Suspect files are secret if HoldsKey says so: most .pem files are certificates, which programs need.
	Suspect
	Secret
)

// ByName judges the last element of a path.
func ByName(name string) Suspicion {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	if extension == ".env" || name == ".envrc" || name == ".dev.vars" ||
		strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-") || strings.HasPrefix(name, ".env_") {
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
			switch word {
			case "example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema":
				return Innocent
			}
		}
		return Secret
	}
	switch extension {
	case ".p12", ".pfx", ".ppk", ".netrc", ".pgpass", ".git-credentials":
		return Secret
	case ".pem", ".key", ".p8", ".npmrc", ".pypirc":
		return Suspect
	case ".json":
		if strings.Contains(name, "credentials") || strings.Contains(name, "service") && strings.Contains(name, "account") {
			return Suspect
		}
	case "":
		if slices.ContainsFunc([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, func(key string) bool { return strings.HasPrefix(name, key) }) {
			return Secret
		}
		if strings.HasSuffix(name, "_key") || strings.HasSuffix(name, "_rsa") || strings.HasSuffix(name, "_ed25519") {
			return Suspect
		}
	}
	return Innocent
}

// HoldsKey reports whether the content of a Suspect file is secret.
func HoldsKey(name, content string) bool {
	switch filepath.Ext(strings.ToLower(name)) {
	case ".key":
		return !strings.Contains(content, "PUBLIC KEY") && !strings.Contains(content, "CERTIFICATE") || hasPrivateKey(content)
	case ".npmrc", ".pypirc":
		return len(SecretsIn(content)) > 0
	}
	return hasPrivateKey(content)
}

func hasPrivateKey(text string) bool {
	return strings.Contains(text, "PRIVATE KEY-----") || strings.Contains(text, "PRIVATE KEY BLOCK-----")
}

// InDependency reports whether a path lies in an installed package, whose keys are public fixtures.
func InDependency(path string) bool {
	path = filepath.ToSlash(path)
	return strings.Contains(path, "/node_modules/") || strings.Contains(path, "/site-packages/")
}

// Allowed reports whether one of the patterns, each a bare name or an absolute path, matches path.
func Allowed(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		subject := path
		if !filepath.IsAbs(pattern) {
			subject = filepath.Base(path)
		}
		matched, _ := doublestar.PathMatch(pattern, subject)
		return matched || pattern == subject
	})
}

// Exclusion is the line of a gitignore file for exactly one path, given from the repository's root.
func Exclusion(path string) string {
	var line strings.Builder
	for _, b := range []byte("/" + filepath.ToSlash(path)) {
		switch b {
		case '\n', '\r':
			b = '?'
		case '\\', '*', '?', '[', ' ':
			line.WriteByte('\\')
		}
		line.WriteByte(b)
	}
	return line.String() + "\n"
}
