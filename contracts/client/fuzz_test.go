package client

import (
	"net/url"
	"strings"
	"testing"
)

// No address makes ssh take a name for an option or a command, and a folder's name arrives as it was.
func FuzzSecureShell(f *testing.F) {
	f.Add("me@a.example:22", "a b/世?#%")
	f.Add("-oProxyCommand=a@[2001:db8::1]", "")
	f.Fuzz(func(t *testing.T, login, folder string) {
		address := "ssh://" + login + "/x" + url.PathEscape(folder)
		u, err := url.Parse(address)
		if err != nil || strings.Contains(login, "/") {
			return
		}
		_, got, err := secureShell(u, address)
		if err != nil {
			return
		}
		for _, name := range []string{u.Hostname(), u.User.Username()} {
			if strings.HasPrefix(name, "-") || strings.ContainsAny(name, " \t\n$`'\"\\;&|<>(){}%") {
				t.Errorf("ssh would get %q", name)
			}
		}
		if got != "/x"+folder {
			t.Errorf("the folder is %q", got)
		}
	})
}
