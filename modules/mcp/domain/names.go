package domain

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const (
	maxName  = 64 // the least that any provider takes
	maxLabel = 40
)

// Prefixes gives each server the start of its tools' names. No prefix starts another, so that no server
// can take the names, and thus the rules, of one before it.
func Prefixes(servers []string) []string {
	taken := map[string]bool{}
	prefixes := make([]string, len(servers))
	for i, name := range servers {
		words := strings.FieldsFunc(plain(name), func(r rune) bool { return r == '_' })
		prefixes[i] = "mcp__" + claim(taken, name, strings.Join(words, "_"), maxLabel) + "__"
	}
	return prefixes
}

// ToolNames gives each of a server's tools a name that every provider takes. One that needs no change
// keeps its own, whatever the order.
func ToolNames(prefix string, tools []string) []string {
	taken, room := map[string]bool{}, maxName-len(prefix)
	names := make([]string, len(tools))
	for _, fitting := range []bool{true, false} {
		for i, name := range tools {
			if fitting == (name == plain(name) && len(name) <= room) {
				names[i] = prefix + claim(taken, name, plain(name), room)
			}
		}
	}
	return names
}

// claim takes wish or, where that is too long or taken, its start with a hash of the original name.
func claim(taken map[string]bool, original, wish string, room int) string {
	name := wish
	for seed := original; name == "" || len(name) > room || taken[name]; seed += "+" {
		sum := sha256.Sum256([]byte(seed))
		name = fmt.Sprintf("%s-%x", wish[:min(len(wish), room-7)], sum[:3])
	}
	taken[name] = true
	return name
}

func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}

// Changes words how a list of names has changed, in a line of bounded length. It is empty if it has not.
func Changes(before, after []string) string {
	var parts []string
	for i, names := range [][]string{missing(after, before), missing(before, after)} {
		if more := len(names) - 5; more > 0 {
			names = append(names[:5], fmt.Sprintf("and %d more", more))
		}
		if len(names) > 0 {
			parts = append(parts, []string{"new: ", "gone: "}[i]+strings.Join(names, ", "))
		}
	}
	return strings.Join(parts, "; ")
}

func missing(names, from []string) (absent []string) {
	known := map[string]bool{}
	for _, name := range from {
		known[name] = true
	}
	for _, name := range names {
		if !known[name] {
			absent = append(absent, name)
		}
	}
	return absent
}
