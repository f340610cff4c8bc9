package domain

import (
	"path/filepath"
	"slices"
	"strings"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// Denials explains the signs of confinement in the end of a command's output. The kernel does not
// say what it refused, so the programs' own messages are the evidence. Without proxied, the command had no sockets.
func Denials(output string, failed, proxied bool, rules Rules, temp string, refusals []string) (notes []string) {
	says := func(text string, phrases ...string) bool {
		text = strings.ToLower(text)
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	var secrets, writable []string
	for line := range strings.Lines(output) {
		if !says(line, "permission denied", "not permitted", "no such file", "resource busy", "eacces") {
			continue
		}
		for _, rule := range rules {
			named := strings.Contains(line, rule.Path) || rule.Loose && mentions(line, filepath.Base(rule.Path)) && !says(line, "no such file")
			if rule.Access == sandbox.Hidden && named && !rules.open(rule.Path, line) && !slices.Contains(secrets, rule.Path) {
				secrets = append(secrets, rule.Path)
			}
		}
	}
	if len(secrets) > 0 {
		notes = append(notes, "Hidden from commands as secret: "+List(secrets)+". Do without, or ask the user to add it to allowed_secrets.")
	}
	for _, refusal := range refusals {
		notes = append(notes, "The proxy refused "+refusal+". The user can add a host to allowed_hosts.")
	}
	if failed && len(secrets) == 0 && says(output, "read-only file system", "operation not permitted", "resource busy", "no new privileges") {
		for _, rule := range rules {
			if rule.Access == sandbox.Writable && rule.Source == "" && rule.Path != temp && !slices.ContainsFunc(writable, func(dir string) bool { return Within(dir, rule.Path) }) {
				writable = append(writable, rule.Path)
			}
		}
		notes = append(notes, "Commands have no privileges and can write only in "+List(append(writable, "$TMPDIR"))+", never to git's config or hooks.")
	}
	if !failed && says(output, "could not write config file") { // git goes on, and says that it has set an upstream
		notes = append(notes, "Git's config is read-only, so no upstream or other setting was saved, whatever git says. All else is done.")
	}
	if says(output, "error: unable to unlink", "warning: unable to unlink", "error: unable to create file") && says(output, "read-only file system") {
		notes = append(notes, "Git could not write all files, so it stopped halfway, whatever its exit code says. See git status.")
	}
	if failed && len(refusals) == 0 {
		remote := says(output, "network is unreachable", "could not resolve host", "name resolution", "enetunreach", "eai_again")
		switch local := says(output, "connection refused", "econnrefused", "couldn't connect to server"); {
		case !proxied && (remote || local):
			notes = append(notes, "A confined command has no network here, not even localhost.")
		case remote:
			notes = append(notes, "There is no network but through the proxy in $HTTPS_PROXY and $ALL_PROXY, which this program did not use.")
		case local:
			notes = append(notes, "localhost is this thread's own. A service on the user's machine is at "+HostAlias+", through the proxy, once approved.")
		}
	}
	return notes
}

// open reports whether line is about a place beneath hidden that is in sight after all.
func (rules Rules) open(hidden, line string) bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool {
		return rule.Access != sandbox.Hidden && Within(hidden, rule.Path) && strings.Contains(line, rule.Path)
	})
}

func mentions(line, name string) bool {
	return slices.Contains(strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t\r\n/:,'\"`‘’()", c) }), name)
}

// List joins a few names for a note.
func List(names []string) string {
	const most = 8
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
