package adapters

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// Export prints a thread's present conversation as markdown or json.
func (c Console) Export(id, format string) error {
	if format != "markdown" && format != "json" {
		return protocol.Errorf(protocol.CodeInvalid, "the format must be markdown or json")
	}
	thread, err := c.Store.Read(id, true)
	if err != nil {
		return err
	}
	if format == "json" {
		return c.json(thread)
	}
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\n- Thread: %s\n- Folder: %s\n- Model: %s\n- Started: %s\n- Used: %s\n",
		literal(cmp.Or(thread.Name, thread.Preview, "Thread")), thread.ID, literal(thread.Cwd), literal(thread.Model),
		time.Unix(thread.CreatedAt, 0).Format(time.RFC3339), spent(thread.TokenUsage.Total))
	for i, turn := range thread.Turns {
		fmt.Fprintf(&page, "\n## Turn %d (%s)\n", i+1, turn.Status)
		for _, item := range turn.Items {
			page.WriteString(markdown(item))
		}
		if turn.Error != nil {
			page.WriteString("\n**Error**\n" + fenced(turn.Error.Message, ""))
		}
	}
	return c.print(page.String())
}

// active matches what could make a viewer run or fetch something: HTML and images.
var active = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[A-Za-z!?/]|!\[`) })

func markdown(item protocol.Item) string {
	e := describe(item)
	text := "\n**" + strings.ToUpper(e.label[:1]) + e.label[1:] + "**"
	if e.status != "" {
		text += " (" + e.status + ")"
	}
	text += "\n"
	switch item.Body.(type) {
	case protocol.AgentMessage, protocol.Reasoning:
		if !active().MatchString(e.text) { // the quote ends a code fence that the model left open
			return text + "\n> " + strings.ReplaceAll(strings.TrimSpace(e.text), "\n", "\n> ") + "\n"
		}
	}
	return text + fenced(e.text, "") + fenced(e.detail, e.language) + fenced(strings.Join(e.why, "\n"), "")
}

func fenced(text, language string) string {
	if text == "" {
		return ""
	}
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return "\n" + fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}

// literal makes text a part of one Markdown line.
func literal(text string) string {
	var out strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>#&~|", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
