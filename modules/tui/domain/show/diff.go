package show

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// foldedDiff is the most lines of one file's diff in the conversation, and foldedFile those of a new file.
const foldedDiff, foldedFile = 40, 12

// diffLine has a sign of ' ', '+' or '-', or else is a remark, which has no number.
type diffLine struct {
	sign   byte
	number int
	text   string
}

func parseDiff(diff string) (lines []diffLine) {
	old, now, inHunk := 0, 0, false
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "@@ -"):
			_, added, _ := strings.Cut(line, " +")
			_, _ = fmt.Sscanf(line, "@@ -%d", &old) // a bad header only leaves the numbers running on
			_, _ = fmt.Sscanf(added, "%d", &now)
			if inHunk {
				lines = append(lines, diffLine{text: "⋮"})
			}
			inHunk = true
		case strings.HasPrefix(line, "diff "):
			inHunk = false
		case !inHunk && line == "GIT binary patch":
			lines = append(lines, diffLine{text: "binary content"})
		case !inHunk && (strings.HasPrefix(line, "new mode ") || strings.HasPrefix(line, "new file mode 1") && !strings.HasSuffix(line, "644")):
			lines = append(lines, diffLine{text: strings.Replace(line, "file mode 120000", "symbolic link", 1)})
		case !inHunk || line == "":
		case line[0] == '-':
			lines, old = append(lines, diffLine{'-', old, line[1:]}), old+1
		case line[0] == '+':
			lines, now = append(lines, diffLine{'+', now, line[1:]}), now+1
		case line[0] == ' ':
			lines, old, now = append(lines, diffLine{' ', now, line[1:]}), old+1, now+1
		case line[0] == '\\':
			lines = append(lines, diffLine{text: "no line end"})
		}
	}
	return lines
}

// tally gives the counts of added and removed lines.
func tally(change protocol.FileUpdate) (spans []text.Span) {
	counts := map[byte]int{'+': change.Added, '-': change.Removed}
	for _, line := range parseDiff(change.Diff) {
		counts[line.sign]++
	}
	if counts['+'] > 0 {
		spans = append(spans, text.Green.Of(fmt.Sprintf(" +%d", counts['+'])))
	}
	if counts['-'] > 0 {
		spans = append(spans, text.Red.Of(fmt.Sprintf(" −%d", counts['-'])))
	}
	return spans
}

// File names a change: its path, where it moves to, and its tally.
func (l Look) File(change protocol.FileUpdate) text.Line {
	name := l.Path(change.Path)
	if change.Kind.MovePath != "" {
		name += " → " + l.Path(change.Kind.MovePath)
	}
	return text.Row(text.Default.Of(name)).With(tally(change)...)
}

// Proposal asks about an edit. It names the files, since a long diff takes its own heading out of view.
func (l Look) Proposal(changes []protocol.FileUpdate) string {
	const most = 3
	var parts []string
	for _, change := range changes[:min(len(changes), most)] {
		verb := cmp.Or(map[string]string{"add": "create", "delete": "delete"}[change.Kind.Type], "edit")
		part := verb + " " + l.File(protocol.FileUpdate{Path: change.Path, Kind: change.Kind}).String()
		if counts := text.Row(tally(change)...).String(); counts != "" {
			part += " (" + counts[1:] + ")"
		}
		parts = append(parts, part)
	}
	question := strings.Join(parts, ", ")
	if len(changes) > most {
		question += " and change " + Count(len(changes)-most, "more file")
	}
	return strings.ToUpper(question[:1]) + question[1:] + "?"
}

// Files lists changes, one a line, with git's letters for their kinds.
func (l Look) Files(changes []protocol.FileUpdate) (lines []text.Line) {
	const most = 12
	for i, change := range changes {
		if i == most && !l.Whole {
			return append(lines, l.Aside(fmt.Sprintf("… and %d more", len(changes)-most))...)
		}
		lines = append(lines, l.File(change).Wrap(l.Width, letter(change))...)
	}
	return lines
}

func letter(change protocol.FileUpdate) text.Span {
	switch change.Kind.Type {
	case "add":
		return text.Green.Of("  A ")
	case "delete":
		return text.Red.Of("  D ")
	}
	return text.Yellow.Of("  M ")
}

// Change is a file's name and its diff.
func (l Look) Change(change protocol.FileUpdate) []text.Line {
	return append(l.File(change).Wrap(l.Width, letter(change)), l.Diff(change)...)
}

// Diff gives the hunks of a change, with line numbers and the changed words marked.
func (l Look) Diff(change protocol.FileUpdate) (rows []text.Line) {
	lines, hidden, most := parseDiff(change.Diff), 0, foldedDiff
	if !l.Whole && change.Kind.Type == "add" {
		if most = foldedFile; len(lines) > most+2 {
			lines = pastLicence(lines)
		}
	}
	if !l.Whole && len(lines) > most+2 {
		lines, hidden = lines[:most], len(lines)-most
	}
	var source strings.Builder
	digits := 1
	for _, line := range lines {
		if digits = max(digits, len(fmt.Sprint(line.number))); line.sign != 0 {
			source.WriteString(line.text)
		}
		source.WriteByte('\n')
	}
	code := l.code(source.String(), change.Path[strings.LastIndexAny(change.Path, `/\`)+1:])
	markWords(lines, code)
	for i, line := range lines {
		sign := text.Spaces(2)
		switch line.sign {
		case 0:
			rows = append(rows, text.Row(text.Spaces(digits+1), text.Muted.Of(line.text)))
			continue
		case '+':
			sign, code[i].Fill = text.Green.Of("+ "), text.Added
		case '-':
			sign, code[i].Fill = text.Red.Of("- "), text.Removed
		}
		rows = append(rows, code[i].Break(l.Width, text.Muted.Of(fmt.Sprintf("  %*d ", digits, line.number)), sign)...)
	}
	if hidden > 0 {
		rows = append(rows, l.Aside("… "+Count(hidden, "more line"))...)
	}
	return rows
}

// pastLicence puts one remark in the place of a file's first comment, if that is a licence.
func pastLicence(lines []diffLine) []diffLine {
	n, legal := 0, false
	for ; n < len(lines); n++ {
		line := strings.ToLower(strings.TrimSpace(lines[n].text))
		if line == "" || !strings.ContainsAny(line[:1], "/*#;-") {
			break
		}
		legal = legal || strings.Contains(line, "copyright") || strings.Contains(line, "licen")
	}
	if !legal || n < 3 || n == len(lines) || strings.TrimSpace(lines[n].text) != "" {
		return lines
	}
	return append([]diffLine{{text: "⋮ " + Count(n, "line") + " of licence"}}, lines[n+1:]...)
}
