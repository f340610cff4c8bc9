package domain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// unattended keeps programs from waiting for a person. Git's editor accepts the prepared text, so
// that a merge or rebase goes on, while a commit with no message still aborts.
var unattended = []string{
	"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat",
	"EDITOR=false", "VISUAL=false", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=never", "GPG_TTY=", "SSH_TTY=",
}

// Environment is the inherited variables without secrets (but for those allowed by name), then those that keep a command
// unattended, then the overrides. Of two with one name, the later counts.
func Environment(inherited, secrets, allowed, overrides []string) []string {
	forced := slices.Concat(unattended, overrides)
	var env []string
	for _, entry := range inherited {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case slices.ContainsFunc(forced, func(f string) bool { return strings.HasPrefix(f, name+"=") }):
		case slices.Contains(allowed, name), !secretName(name) && !secretValue(value, secrets):
			env = append(env, entry)
		case strings.HasPrefix(name, "GIT_CONFIG_VALUE_"):
			env = append(env, name+"=") // git refuses to run if a counted value is missing
		}
	}
	return append(env, forced...)
}

func secretName(name string) bool {
	name = strings.ToUpper(name)
	if name == "SSH_AUTH_SOCK" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	if strings.HasSuffix(name, "_PWD") {
		return true
	}
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r < 'A' || r > 'Z' }) {
		switch word {
		case "KEY", "KEYS", "PASS", "PAT", "AUTH", "AUTHORIZATION", "JWT", "COOKIE", "DSN", "WEBHOOK":
			return true
		}
		for _, end := range []string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY"} {
			if strings.HasSuffix(strings.TrimSuffix(word, "S"), end) {
				return true
			}
		}
	}
	return false
}

// shortestKey tells keys from placeholders such as "local", which turn up inside PATH.
const shortestKey = 12

func secretValue(value string, secrets []string) bool {
	for _, secret := range secrets {
		if secret != "" && value == secret || len(secret) >= shortestKey && strings.Contains(value, secret) {
			return true
		}
	}
	return len(logins(value)) > 0 || hasPrivateKey(value) || strings.HasPrefix(strings.ToLower(value), "authorization:")
}

// logins are the user:password parts of the URLs in text.
func logins(text string) (found []string) {
	for _, rest := range strings.Split(text, "://")[1:] {
		if end := strings.IndexAny(rest, "/ \t\r\n"); end >= 0 {
			rest = rest[:end]
		}
		if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.Contains(rest[:at], ":") {
			found = append(found, rest[:at])
		}
	}
	return found
}

// GitSetting gives the variables that add one setting to the count that the environment already has.
func GitSetting(count, key, value string) []string {
	n, _ := strconv.Atoi(count)
	return []string{fmt.Sprint("GIT_CONFIG_COUNT=", n+1), fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value)}
}
