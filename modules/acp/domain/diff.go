package domain

import (
	"cmp"
	"fmt"
	"strings"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
)

// hunk is a stretch of a file before and after an edit.
type hunk struct {
	line     int64
	old, now []byte
}

func hunks(unified string) (all []*hunk) {
	var open *hunk
	var last byte
	for line := range strings.Lines(unified) {
		switch mark := line[0]; {
		case mark == '@':
			open = &hunk{}
			_, place, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(place, "%d", &open.line) // without it, the place is the file's start
			all = append(all, open)
		case open == nil:
		case mark == '\\': // the line before has no newline
			if last != '+' {
				open.old = open.old[:max(len(open.old)-1, 0)]
			}
			if last != '-' {
				open.now = open.now[:max(len(open.now)-1, 0)]
			}
		case mark == ' ':
			open.old, open.now = append(open.old, line[1:]...), append(open.now, line[1:]...)
		case mark == '-':
			open.old = append(open.old, line[1:]...)
		case mark == '+':
			open.now = append(open.now, line[1:]...)
		default:
			open = nil
		}
		last = line[0]
	}
	return all
}

// edits shows each hunk as a diff of its own, so that an edit costs its own size and not its file's.
func edits(changes []protocol.FileUpdate) (content []wire.ToolCallContent, places []wire.ToolCallLocation) {
	for _, change := range changes {
		path, parts := cmp.Or(change.Kind.MovePath, change.Path), hunks(change.Diff)
		if change.Kind.MovePath != "" {
			content = append(content, verbatim("move "+change.Path+" to "+path))
		} else if change.Kind.Type == "delete" || parts == nil {
			content = append(content, verbatim(change.Kind.Type+" "+path))
		}
		for _, part := range parts {
			if change.Kind.Type == "add" {
				content = append(content, wire.ToolDiffContent(path, string(part.now)))
			} else {
				content = append(content, wire.ToolDiffContent(path, string(part.now), string(part.old)))
			}
		}
		place := wire.ToolCallLocation{Path: path}
		if parts != nil {
			place.Line = new(max(parts[0].line, 1))
		}
		places = append(places, place)
	}
	return content, places
}

func verbatim(text string) wire.ToolCallContent {
	return wire.ToolContent(wire.TextBlock(fenced(text)))
}
