package domain_test

import (
	"testing"

	"github.com/lintel/lintel/modules/permission/domain"
)

func TestPathsThatWindowsShellsReadDifferently(t *testing.T) {
	for text, reads := range map[string]bool{
		"cat src/a.go": true, "cat C:/work/a.go": true, "git log --oneline -n 3 | head": true,
		"cat /c/Users/me/.lintel/auth.json": false, "cat //server/share/a": false, "grep --file=/a b": false,
		"cat a,.env": false, "ls env:": false, "ls HKCU:/Software": false, "cat C:a": false,
	} {
		if changes := domain.ParseForeign(text).Changes(); (changes == "") != reads {
			t.Errorf("%s: only reads should be %v, but the judgement is %q", text, reads, changes)
		}
	}
}
