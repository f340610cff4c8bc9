package domain

import (
	"net/url"
	"slices"
	"strings"

	mcp "github.com/lintel/lintel/modules/mcp/contract"
)

// minSecret keeps ordinary words, such as the true of AUTH=true, from being replaced everywhere.
const minSecret = 8

// Secrets lists the values in a server's settings that must reach neither the model nor a log.
func Secrets(s mcp.Server) []string {
	found := []string{s.BearerToken, s.OAuth.ClientSecret}
	consider := func(name, value string) {
		if u, err := url.Parse(value); err == nil && u.User != nil {
			if password, ok := u.User.Password(); ok {
				found = append(found, u.User.Username()+":"+password, u.User.String())
			}
		}
		if secretName(name) {
			value = strings.TrimSpace(value)
			found = append(found, value[strings.LastIndexByte(value, ' ')+1:]) // without "Bearer"
		}
	}
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for name, value := range pairs {
			consider(name, value)
		}
	}
	for i, arg := range s.Args {
		if name, value, ok := strings.Cut(arg, "="); ok {
			consider(name, value)
		} else if i > 0 && strings.HasPrefix(s.Args[i-1], "--") {
			consider(s.Args[i-1], arg)
		}
		consider("", arg)
	}
	consider("", s.URL)
	if u, err := url.Parse(s.URL); err == nil {
		for name, values := range u.Query() {
			consider(name, values[0])
		}
	}
	return slices.DeleteFunc(found, func(value string) bool { return len(value) < minSecret })
}

// secretName judges by a name's last word, so that API_KEY counts and KEY_FILE does not.
func secretName(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"key", "token", "secret", "password", "passwd", "_pass", "_pat", "auth", "authorization", "cookie"},
		func(end string) bool { return strings.HasSuffix(name, end) })
}
