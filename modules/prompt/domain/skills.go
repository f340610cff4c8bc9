package domain

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	yamldoc "github.com/lintel/lintel/modules/yamldoc/contract"
)

// SkillsTopic names the section that lists the skills.
const SkillsTopic = "skills"

const (
	maxList        = 20_000 // characters
	maxDescription = 250    // characters
	maxName        = 64     // characters
	maxBody        = 64 << 10
)

// Skill is a skill with its instructions.
type Skill struct {
	protocol.Skill
	Body string
	// Plugin is the one that brings it, if any.
	Plugin string
}

// ParseSkill reads the text of the SKILL.md at path, and of the agents/openai.yaml beside it, if any.
func ParseSkill(path, text, policy string) (Skill, error) {
	values, body, err := frontMatter(text)
	if err != nil {
		return Skill{}, err
	}
	s := Skill{Body: strings.ReplaceAll(body, "${CLAUDE_SKILL_DIR}", filepath.Dir(path))}
	s.Path = path
	s.Name = strings.ReplaceAll(cmp.Or(word(values["name"]), plaintext.Words(filepath.Base(filepath.Dir(path)))), " ", "-")
	if s.Name == "" || utf8.RuneCountInString(s.Name) > maxName {
		return Skill{}, fmt.Errorf("its name must have 1 to %d characters", maxName)
	}
	firstLine, _, _ := strings.Cut(body, "\n")
	if s.Description = cmp.Or(scalar(values["description"]), plaintext.Words(strings.TrimLeft(firstLine, "# "))); s.Description == "" {
		return Skill{}, errors.New("it has neither a description nor instructions")
	}
	var codex struct {
		Policy struct {
			Implicit *bool `yaml:"allow_implicit_invocation"`
		}
	}
	// A ban that cannot be read counts as a ban.
	s.Explicit = !slices.Contains([]string{"", "false", "no", "off"}, strings.ToLower(word(values["disable-model-invocation"]))) ||
		policy != "" && yamldoc.Unmarshal(policy, &codex) != nil || codex.Policy.Implicit != nil && !*codex.Policy.Implicit
	return s, nil
}

// Load gives a skill's instructions as a section, in at most limit bytes of them if that is not 0.
func Load(s Skill, window, limit int) prompt.Section {
	budget := share(window, min(maxBody, cmp.Or(limit, maxBody)))
	section := prompt.Section{
		Name: "skill " + s.Name,
		Text: fmt.Sprintf("Skill %s, from %s (files that come with it are in that folder). Follow it for the task that it was loaded for:\n\n%s", s.Name, s.Path, excerpt(cmp.Or(s.Body, s.Description), budget)),
	}
	if len(s.Body) > budget {
		section.Warning = fmt.Sprintf("%s was cut to %d of its %d bytes", s.Path, budget, len(s.Body))
	}
	return section
}

// Mentioned says whether the user's words call up a skill by $name.
func Mentioned(input, name string) bool {
	inName := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_')
	}
	for {
		before, after, found := strings.Cut(input, "$"+name)
		if !found {
			return false
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, ".:")) // "$a.b" is another name, "$a." is not
		if !inName(last) && last != '\\' && !inName(next) {
			return true
		}
		input = after
	}
}

// List tells the model of the skills that it may load, which come in the order of their claim to the budget.
// Descriptions give way first, from the end of the list, and then names.
func List(skills []Skill, window int) prompt.Section {
	skills = slices.DeleteFunc(slices.Clone(skills), func(s Skill) bool { return s.Explicit })
	if len(skills) == 0 {
		return prompt.Section{Name: SkillsTopic, Text: "There are no skills to load."}
	}
	const heading = "Skills. Before a task that one of these fits, load it with the skill tool:"
	budget := share(window/3, maxList)
	left := budget - len(heading)
	var lines []string
	for _, s := range skills {
		line := "\n- " + s.Name
		if utf8.RuneCountInString(line) > left {
			break
		}
		lines, left = append(lines, line), left-utf8.RuneCountInString(line)
	}
	described := 0
	for ; described < len(lines); described++ {
		description := ": " + Brief(skills[described].Description)
		if left -= utf8.RuneCountInString(description); left < 0 {
			break
		}
		lines[described] += description
	}
	section := prompt.Section{Name: SkillsTopic, Text: heading + strings.Join(lines, "")}
	if described < len(skills) {
		section.Warning = fmt.Sprintf("the list of skills has a budget of %d characters: of %d skills, %d are listed by name alone and %d are left out; $name still calls up any",
			budget, len(skills), len(lines)-described, len(skills)-len(lines))
	}
	return section
}

// Brief cuts a description to the length that a list allows.
func Brief(description string) string {
	if runes := []rune(description); len(runes) > maxDescription {
		return string(runes[:maxDescription-1]) + "…"
	}
	return description
}
