// Package domain words a change for a reviewer, and the reviewer's answer for people.
package domain

import (
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// Schema is the form of a reviewer's answer. Every member is required, as strict providers demand.
const Schema = `{"type":"object","additionalProperties":false,"required":["summary","findings"],"properties":{
"summary":{"type":"string","description":"what the change does and whether it is sound, in two or three sentences"},
"findings":{"type":"array","items":{"type":"object","additionalProperties":false,"required":["priority","title","body","file","line","source"],"properties":{
"priority":{"type":"integer","enum":[0,1,2,3]},"title":{"type":"string"},"body":{"type":"string"},
"file":{"type":"string","description":"from the repository's root"},"line":{"type":"integer"},
"source":{"type":"string","description":"the text of that line"}}}}}}`

// maxListed bounds the files that a brief names.
const maxListed = 300

// Change is what is to be reviewed.
type Change struct {
	// Subject names it for a person.
	Subject string
	Root    string
	// Base is the commit before it, or empty for the first. Commit is empty if it is in the working tree.
	Base, Commit string
	// Files run from Root. Secret ones are not among them.
	Files, Secret []string
	// Staged are those that differ in git's index alone.
	Staged []string
	Diff   string
	// Cut says that Diff is only the start.
	Cut bool
}

// Brief is the reviewer's task.
func Brief(c Change, instructions string, effect *protocol.ArchitectureChange) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Review %s, in the repository at %s.\n", c.Subject, c.Root)
	if instructions != "" {
		fmt.Fprintf(&text, "\nThe user asks: %s\n", instructions)
	}
	if c.Commit != "" {
		fmt.Fprintf(&text, "\nThe files on the disk may have changed since. Read a file as the commit left it with: git show %s:PATH\n", c.Commit)
	}
	if len(c.Files) == 0 {
		return text.String() + "\nThere are no uncommitted changes."
	}
	fmt.Fprintf(&text, "\nIts %d files: %s\n", len(c.Files), strings.Join(c.Files[:min(len(c.Files), maxListed)], ", "))
	if lines := effects(effect); len(lines) > 0 {
		fmt.Fprintf(&text, "\nIts effect on the architecture, which the user is shown anyway:\n%s\n", strings.Join(lines[:min(len(lines), maxListed)], "\n"))
	}
	if c.Cut {
		fmt.Fprintf(&text, "\nOnly the start of the diff fits below. Read the rest file by file, with git diff %s %s -- PATH, and new files with read_file.\n", c.Base, c.Commit)
	}
	return text.String() + "\nThe diff, with each line's number in the new version in front:\n" + numbered(c.Diff)
}

// numbered spares a model the counting, at which it is poor.
func numbered(diff string) string {
	var text strings.Builder
	next, inHunk := 0, false
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasPrefix(line, "diff "):
			inHunk = false
		case strings.HasPrefix(line, "@@ "):
			_, after, _ := strings.Cut(line, " +")
			_, err := fmt.Sscanf(after, "%d", &next)
			inHunk = err == nil
		case inHunk && strings.ContainsAny(line[:1], "+ \n"):
			fmt.Fprintf(&text, "%d ", next)
			next++
		}
		text.WriteString(line)
	}
	return text.String()
}
