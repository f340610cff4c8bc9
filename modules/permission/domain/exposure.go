package domain

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// maxChecked bounds the words that are looked up on disk.
const maxChecked = 500

// Exposes says why the script, run in dir with no sandbox, may show a secret or run a program that its
// words do not name. It is empty if it seems not to.
func (s Script) Exposes(at Place, dir string) string {
	commands, dirs := s.all(), []string{dir}
	if at.secret(dir) {
		return "it runs in " + brief(dir) + ", which may hold secrets"
	}
	count := 0
	for _, c := range commands {
		if count += len(c.words) + len(c.inputs); count > maxChecked {
			return "it has too many arguments to check for secrets"
		}
		if c.program() != "cd" {
			continue
		}
		if len(c.words) != 2 || varies(c.words[1]) || c.words[1].text == "-" || len(dirs) > 8 {
			return c.String() + " goes to a folder that is not known"
		}
		// A cd may fail or be in a subshell, so every folder so far stays possible.
		for _, from := range dirs {
			dirs = append(dirs, at.locate(from, c.words[1].text))
		}
	}
	for _, c := range commands {
		r, reads := c.reader()
		if reads && (c.roams(r) || c.showsEnvironment() || c.diffsOutside(at, dirs[len(dirs)-1])) {
			return c.String() + " reaches more than it names"
		}
		// Git obeys the settings of whatever looks like a repository, and a tool can write one anywhere else.
		elsewhere := c.program() == "git" && (c.plain && c.has("-C") || at.locate(dirs[len(dirs)-1], ".") != at.Workspace)
		if elsewhere && c.changes() == "" {
			return c.String() + " obeys the git settings of another folder"
		}
		words := c.inputs
		if len(c.words) > 0 && (!c.plain || !among(c.program(), shells)) {
			words = c.words[1:]
		}
		for _, w := range words {
			if w.form == unknown {
				return c.String() + " has an argument that is not known yet"
			}
			if slices.ContainsFunc(dirs, func(dir string) bool { return at.names(dir, w) }) {
				return "it names " + brief(w.text) + ", which may hold secrets"
			}
		}
	}
	return ""
}

// showsEnvironment finds jq's env and $ENV, and a filter that is in a file.
func (c command) showsEnvironment() bool {
	return c.program() == "jq" && (c.flagged("f", "--from-file") || slices.ContainsFunc(c.words, func(w word) bool {
		return slices.ContainsFunc(strings.FieldsFunc(w.text, func(r rune) bool { return r != '.' && !unicode.IsLetter(r) }), func(name string) bool {
			name, _, _ = strings.Cut(name, ".")
			return name == "env" || name == "ENV"
		})
	}))
}

// diffsOutside finds the path that turns git diff into a comparison of two folders, untracked files included.
func (c command) diffsOutside(at Place, dir string) bool {
	return c.program() == "git" && c.has("diff") &&
		slices.ContainsFunc(c.words[1:], func(w word) bool { return !contains(at.Workspace, at.locate(dir, w.text)) })
}

func (c command) roams(r reader) bool {
	if r.roams == "" || r.roams == "*" {
		return r.roams == "*"
	}
	return slices.ContainsFunc(c.words, func(w word) bool {
		short := strings.HasPrefix(w.text, "-") && !strings.HasPrefix(w.text, "--")
		return slices.ContainsFunc(strings.Split(r.roams, ","), func(option string) bool {
			return strings.HasPrefix(w.text, option) || short && len(option) == 2 && strings.Contains(w.text, option[1:])
		})
	})
}

// names reports whether a word may name a secret: whole, as in --file=PATH or HEAD:PATH, or as in -fPATH.
func (p Place) names(dir string, w word) bool {
	candidates := append(strings.FieldsFunc(w.text, func(r rune) bool { return r == '=' || r == ':' }), w.text)
	if len(w.text) > 2 && w.text[0] == '-' {
		candidates = append(candidates, strings.TrimLeft(w.text[2:], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"), w.text[2:])
	}
	return slices.ContainsFunc(slices.Compact(candidates), func(name string) bool {
		if name == "" || strings.HasPrefix(name, "~") && name != "~" && !strings.HasPrefix(name, "~/") {
			return name != ""
		}
		paths := []string{p.join(dir, name)}
		if w.form == glob {
			paths = append(paths, p.Glob(paths[0])...)
		}
		return slices.ContainsFunc(paths, func(path string) bool { return p.secret(filepath.Clean(path)) || p.secret(p.Resolve(path)) })
	})
}

// secret goes by names alone, and errs towards yes.
func (p Place) secret(path string) bool {
	below := path
	switch inner, inside := within(p.Workspace, path); {
	case inside && !p.Wide():
		below = inner
	case contains(p.Home, path), contains(path, p.Home), contains(path, p.UserHome), contains("/proc", path):
		return true
	default:
		if own, ok := within(p.UserHome, path); ok && (own[0] == '.' || among(strings.Split(filepath.ToSlash(own), "/")[0], "Library AppData")) {
			return true
		}
	}
	return slices.ContainsFunc(strings.Split(strings.ToLower(filepath.ToSlash(below)), "/"), secretName)
}

func secretName(name string) bool {
	extension := filepath.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch {
	case among(extension, ".example .sample .template .dist .pub"):
		return false
	case strings.HasPrefix(name, ".env."), among(extension, ".env .envrc .pem .key .p12 .pfx .jks .keystore .ppk .kdbx .tfvars .tfstate"):
		return true
	case among(stem, "credentials .credentials secrets secret service-account"):
		return among(extension, ".json .yaml .yml .toml .txt") || extension == "" && stem != "secret"
	}
	return among(name, ".ssh .gnupg .aws .azure .kube .docker .netrc _netrc .npmrc .pypirc .pgpass .git-credentials .vault-token shadow") ||
		among(strings.TrimSuffix(name, "_sk"), "id_rsa id_dsa id_ecdsa id_ed25519")
}
