package domain

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	memory "github.com/lintel/lintel/modules/memory/contract"
)

var (
	//go:embed extract.md
	extractTask string
	//go:embed consolidate.md
	consolidateTask string
)

// The most bytes of one message, and of all the material of one kind, in a request.
const (
	maxMessage  = 3000
	MaxMaterial = 24000
)

const (
	draftFields = `"name":{"type":"string"},"type":{"type":"string","enum":["user","feedback","project","reference"]},` +
		`"description":{"type":"string"},"body":{"type":"string"}`
	names = `{"type":"array","items":{"type":"string"}}`

	// ExtractionSchema is that of an Extraction.
	ExtractionSchema = `{"type":"object","additionalProperties":false,"required":["notes"],"properties":{"notes":{"type":"array","items":` +
		`{"type":"object","additionalProperties":false,"required":["name","type","description","body"],"properties":{` + draftFields + `}}}}}`
	// ConsolidationSchema is that of a Consolidation.
	ConsolidationSchema = `{"type":"object","additionalProperties":false,"required":["save","forget"],"properties":{"save":{"type":"array","items":` +
		`{"type":"object","additionalProperties":false,"required":["name","type","description","body","sources"],"properties":{` +
		draftFields + `,"sources":` + names + `}}},"forget":` + names + `}}`
)

// Extraction is what the model finds worth keeping in one thread.
type Extraction struct {
	Notes []Draft `json:"notes"`
}

// ExtractionPrompt shows the first turns, as many as fit. It has only what the user said and each turn's
// answer: no tool's output, and so no page or file, is put before the learner.
func ExtractionPrompt(turns []protocol.Turn) (prompt string, taken int) {
	var text strings.Builder
	for ; taken < len(turns) && text.Len() < MaxMaterial; taken++ {
		var said []string
		answer := ""
		for _, item := range turns[taken].Items {
			switch body := item.Body.(type) {
			case protocol.UserMessage:
				for _, piece := range body.Content {
					said = append(said, piece.Text)
				}
			case protocol.AgentMessage:
				if !body.Abandoned {
					answer = body.Text
				}
			}
		}
		if len(said) > 0 {
			fmt.Fprintf(&text, "\nUser:\n%s\nAgent:\n%s", quote(strings.Join(said, "\n")), quote(answer))
		}
	}
	if text.Len() == 0 {
		return "", taken
	}
	return extractTask + text.String(), taken
}

// quote marks each line, so that no message can pass for another speaker's. It keeps both ends of a long one.
func quote(text string) string {
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage/2]+"\n[…]\n"+text[len(text)-maxMessage/2:], "")
	}
	return "> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ") + "\n"
}

// Consolidation is how the model would fold candidates into a project's notes.
type Consolidation struct {
	Save []struct {
		Draft
		// Sources name the candidates and notes that it is made from.
		Sources []string `json:"sources"`
	} `json:"save"`
	Forget []string `json:"forget"`
}

// ConsolidationPrompt shows the candidates, and as many of the notes as fit, those like them first.
func ConsolidationPrompt(notes, candidates []Note) string {
	var text, topics strings.Builder
	text.WriteString(consolidateTask + "\n# Candidates\n")
	for _, candidate := range candidates {
		text.WriteString("\n" + candidate.entry() + quote(candidate.Body))
		topics.WriteString(candidate.Name + " ")
	}
	text.WriteString("\n# Notes\n")
	room, shown := MaxMaterial, map[string]bool{}
	for _, note := range append(Search(notes, topics.String()), notes...) {
		if whole := "\n" + note.entry() + note.Body + "\n"; !shown[note.entry()] && len(whole) <= room {
			room, shown[note.entry()] = room-len(whole), true
			text.WriteString(whole)
		}
	}
	return text.String()
}

// Edits gives the changes to the project's notes. Global notes are never touched. One bad note refuses
// them all, since it may be what the forgotten ones were merged into.
func (c Consolidation) Edits(files []memory.File, candidates []Note) (edits []memory.Edit, err error) {
	known, _ := ParseAll(files)
	known = append(slices.DeleteFunc(known, func(n Note) bool { return n.Global }), candidates...)
	edited := func(file memory.File) bool {
		return slices.ContainsFunc(edits, func(e memory.Edit) bool { return e.Name == file.Name })
	}
	for _, save := range c.Save {
		var threads []string
		for _, source := range known {
			if slices.ContainsFunc(append(save.Sources, save.Name), func(name string) bool { return Slug(name) == Slug(source.Name) }) {
				threads = append(threads, source.Threads...)
			}
		}
		note, err := NewNote(save.Draft, threads...)
		if err != nil {
			return nil, fmt.Errorf("the model's note %q is not valid: %w", note.Name, err)
		}
		file := Find(files, note.Name, false)
		if edited(file) {
			return nil, fmt.Errorf("the model wrote two notes named %q", note.Name)
		}
		edits = append(edits, Replace(file, note.File().Text))
	}
	for _, name := range c.Forget {
		if file := Find(files, name, false); !edited(file) {
			edits = append(edits, Replace(file, ""))
		}
	}
	return slices.DeleteFunc(edits, func(e memory.Edit) bool { return e.Text == e.Was }), nil
}

// Summary says what edits do, one to a line.
func Summary(edits []memory.Edit) string {
	var lines []string
	for _, edit := range edits {
		if note, err := Parse(edit.File); edit.Text == "" {
			lines = append(lines, "forgot "+edit.Name)
		} else if err != nil {
			lines = append(lines, "saved "+edit.Name)
		} else {
			lines = append(lines, "saved "+edit.Name+": "+note.Description)
		}
	}
	return strings.Join(lines, "\n")
}
