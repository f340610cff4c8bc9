// Package adapters gathers the sections from the disk.
package adapters

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	launch "github.com/lintel/lintel/modules/launch/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	"github.com/lintel/lintel/modules/prompt/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Sources say where instructions and skills are looked for.
type Sources struct {
	// Dir is the working folder, with its links resolved.
	Dir string
	// Origin is the user's folder, if Dir is a worktree of it. Skills that git ignores are only there.
	Origin string
	// Home is Lintel's state folder, and User the user's home, if there is one.
	Home, User string
	// SkillDirs are further skills, or folders of them. No link may lead out of one.
	SkillDirs []Part
	// CommandDirs are further slash commands, or folders of them.
	CommandDirs []Part
	// Trusted holds the files of a trusted project, by their slash-separated paths from its root.
	Trusted map[string][]byte
}

// Part is a file or folder that a plugin brings.
type Part struct {
	Path, Plugin string
	// Variables fills in the plugin's places in a text.
	Variables *strings.Replacer
}

func (p Part) fill(text string) string {
	if p.Variables == nil {
		return text
	}
	return p.Variables.Replace(text)
}

// New gives one thread its prompt, and the skill tool if there is a skill that the model may load.
func New(from Sources) (prompt.Compose, []tools.Tool) {
	c := &composer{from: from, project: lineage(from.Dir), shell: shell()}
	c.rules.personal = slices.DeleteFunc([]string{from.Home, from.User}, func(dir string) bool { return dir == "" })
	c.found = from.catalogue(c.project)
	if c.listed = slices.ContainsFunc(c.found.skills, func(s domain.Skill) bool { return !s.Explicit }); !c.listed {
		return c.compose, nil
	}
	tool := tools.Define("skill", "Load a listed skill's instructions.", c.prepareSkill)
	tool.Traits = tools.Traits{ReadOnly: true, Parallel: true, Scope: tools.Thread}
	return c.compose, []tools.Tool{tool}
}

type composer struct {
	from  Sources
	shell string
	// listed says that the thread has the skill tool, without which a list is of no use.
	listed bool

	mu      sync.Mutex
	project []string
	rules   instructions
	found   catalogue
	window  int
}

func (c *composer) compose(s prompt.Situation) []prompt.Section {
	c.mu.Lock()
	defer c.mu.Unlock()
	moved := s.Cwd != "" && s.Cwd != c.project[0]
	if moved {
		c.project = lineage(s.Cwd)
	}
	if moved || s.Input != "" {
		c.found = c.from.catalogue(c.project)
	}
	c.window = s.ContextWindow

	sections := append([]prompt.Section{domain.Base(), domain.Environment(s, c.shell)}, c.rules.sections(s, c.project)...)
	if c.listed || len(c.found.problems) > 0 || slices.Contains(s.Told, domain.SkillsTopic) {
		sections = append(sections, c.list())
	}
	for _, skill := range c.found.skills {
		if skill.Explicit && s.Relayed {
			continue
		}
		if domain.Mentioned(s.Input, skill.Name) || domain.Mentioned(s.Input, skill.Plugin+":"+skill.Name) {
			sections = append(sections, domain.Load(skill, c.window, 0))
		}
	}
	if pointers, found := domain.Pointers(s.Input, c.exists); found {
		sections = append(sections, pointers)
	}
	return sections
}

func (c *composer) exists(path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.project[0], path)
	}
	_, err := os.Lstat(path)
	return err == nil
}

func (c *composer) list() prompt.Section {
	var skills []domain.Skill
	if c.listed {
		skills = c.found.skills
	}
	section := domain.List(skills, c.window)
	section.Warning = strings.TrimSpace(section.Warning + "\n" + strings.Join(c.found.problems, "\n"))
	return section
}

type skillArguments struct {
	Name string `json:"name"`
}

// frameBytes leaves room, in a tool's result, for the words around a skill's instructions.
const frameBytes = 512

func (c *composer) prepareSkill(_ context.Context, _ tools.Turn, in skillArguments) (tools.Action, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.found = c.from.catalogue(c.project) // the turn may have written or changed the skill
	name := strings.TrimPrefix(in.Name, "$")
	i := slices.IndexFunc(c.found.skills, func(s domain.Skill) bool { return s.Name == name || s.Plugin+":"+s.Name == name })
	if i < 0 {
		return tools.Action{}, fmt.Errorf("there is no skill %q; use a name from the list of skills", in.Name)
	}
	skill, window := c.found.skills[i], c.window
	if skill.Explicit {
		return tools.Action{}, fmt.Errorf("only the user can call up this skill, by writing $%s", skill.Name)
	}
	return tools.Action{Run: func(_ context.Context, grant tools.Grant) (tools.Result, error) {
		section := domain.Load(skill, window, max(0, grant.Limit-frameBytes))
		return tools.Result{Text: section.Text, Topic: section.Name, Summary: "Loaded the skill " + skill.Name}, nil
	}}, nil
}

// shell names the program that runs the model's commands.
func shell() string {
	if launch.Bash() != "" {
		return "bash"
	}
	if runtime.GOOS == "windows" {
		return "powershell"
	}
	return "sh"
}
