package domain

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// Command is a slash command with its prompt.
type Command struct {
	protocol.SlashCommand
	Body string
}

// ParseCommand reads a command's Markdown file.
func ParseCommand(name, text string) (Command, error) {
	values, body, err := frontMatter(text)
	firstLine, _, _ := strings.Cut(body, "\n")
	return Command{protocol.SlashCommand{
		Name:         strings.ReplaceAll(plaintext.Words(name), " ", "-"),
		Description:  Brief(cmp.Or(scalar(values["description"]), plaintext.Words(strings.TrimLeft(firstLine, "# ")))),
		ArgumentHint: Brief(scalar(values["argument-hint"])),
	}, body}, err
}

var (
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$ARGUMENTS(\[\d\])?|\$\d\b`) })
	argument    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`) })
)

// Expand puts the arguments in the prompt, or after it if it has no place for some. $1 is the first one,
// unless the prompt uses $0: both ways of counting are common. A place without an argument stays as it is,
// since it may be a price or part of a script.
func (c Command) Expand(arguments string) string {
	arguments = strings.TrimSpace(arguments)
	var words []string
	for _, match := range argument().FindAllStringSubmatch(arguments, -1) {
		words = append(words, match[1]+match[2]+match[3])
	}
	first, whole, placed := 1, false, map[int]bool{}
	if strings.Contains(c.Body, "$0") {
		first = 0
	}
	text := placeholder().ReplaceAllStringFunc(c.Body, func(place string) string {
		index, err := strconv.Atoi(strings.Trim(place, "$ARGUMENTS[]"))
		if err != nil {
			whole = true
			return arguments
		}
		if !strings.HasSuffix(place, "]") {
			index -= first
		}
		if index >= len(words) {
			return place
		}
		placed[index] = true
		return words[index]
	})
	if !whole && len(placed) < len(words) {
		text += "\n\nArguments: " + arguments
	}
	// Other agents run these while they expand. Left to the model, they pass the gates.
	if strings.Contains(c.Body, "!`") || strings.Contains(c.Body, "```!") {
		text += "\n\nWhere the text above has !`command` or a ```! block, run that command first and read its output in that place."
	}
	return text
}
