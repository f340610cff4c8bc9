package adapters

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	"github.com/lintel/lintel/modules/prompt/domain"
)

// shelf is a folder of skills. Its fence is readText's.
type shelf struct{ dir, fence string }

// shelves lists where skills are, in the order in which they win a name.
func (s Sources) shelves(project []string) []shelf {
	personal := []shelf{{dir: filepath.Join(s.Home, "skills")}}
	if s.User != "" {
		personal = append(personal, shelf{dir: filepath.Join(s.User, ".agents", "skills")}, shelf{dir: filepath.Join(s.User, ".claude", "skills")})
	}
	var all []shelf
	add := func(project []string) {
		for _, dir := range project {
			for _, parent := range []string{"agents", ".agents", ".claude"} {
				if at := filepath.Join(dir, parent, "skills"); !slices.Contains(personal, shelf{dir: at}) {
					all = append(all, shelf{at, project[len(project)-1]})
				}
			}
		}
	}
	if add(project); s.Origin != "" {
		add(lineage(s.Origin))
	}
	return append(all, personal...)
}

// catalogue is the skills that were found, and a line for each that could not be read.
type catalogue struct {
	skills   []domain.Skill
	problems []string
}

func (s Sources) catalogue(project []string) catalogue {
	var c catalogue
	for _, at := range s.shelves(project) {
		c.scan(at, true)
	}
	for _, part := range s.SkillDirs {
		before := len(c.skills)
		if dir, err := filepath.EvalSymlinks(part.Path); err == nil && !c.take(dir, dir) {
			c.scan(shelf{dir, dir}, true)
		}
		for i := before; i < len(c.skills); i++ {
			c.skills[i].Body, c.skills[i].Plugin = part.fill(c.skills[i].Body), part.Plugin
		}
	}
	all, taken := c.skills, map[string]bool{}
	c.skills = nil
	for _, skill := range all {
		// Plugins know nothing of each other, so a shared name is chance and not an override.
		qualified := skill.Plugin + ":" + skill.Name
		if taken[skill.Name] && skill.Plugin != "" {
			skill.Name = qualified
		}
		if !taken[skill.Name] {
			taken[skill.Name], taken[qualified], c.skills = true, true, append(c.skills, skill)
		}
	}
	return c
}

// scan reads each folder of a shelf. With groups, one that has no SKILL.md is taken for a shelf too.
func (c *catalogue) scan(at shelf, groups bool) {
	info, err := os.Stat(at.dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir() {
		return
	}
	if err == nil && at.fence != "" {
		_, err = resolve(at.dir, at.fence)
	}
	var entries []fs.DirEntry
	if err == nil {
		entries, err = os.ReadDir(at.dir)
	}
	c.note(at.dir, err)
	for _, entry := range entries {
		if dir := filepath.Join(at.dir, entry.Name()); !c.take(dir, at.fence) && groups {
			c.scan(shelf{dir, at.fence}, false)
		}
	}
}

// take reads the skill in a folder, and reports whether the folder has one, sound or not.
func (c *catalogue) take(dir, fence string) bool {
	path := filepath.Join(dir, "SKILL.md")
	text, err := readText(path, fence)
	if err == nil && text == "" {
		return false
	} else if err == nil {
		err = c.add(path, text, fence)
	}
	c.note(path, err)
	return true
}

func (c *catalogue) add(path, text, fence string) error {
	policy, err := readText(filepath.Join(filepath.Dir(path), "agents", "openai.yaml"), fence)
	if err != nil {
		return fmt.Errorf("agents/openai.yaml: %w", err)
	}
	skill, err := domain.ParseSkill(path, text, policy)
	if err == nil {
		c.skills = append(c.skills, skill)
	}
	return err
}

func (c *catalogue) note(path string, err error) {
	if err != nil {
		c.problems = append(c.problems, plaintext.Quote(fmt.Sprintf("%s was not loaded: %v", path, err)))
	}
}

// Skills lists the skills that a thread would have.
func (s Sources) Skills() []protocol.Skill {
	skills := []protocol.Skill{}
	for _, skill := range s.catalogue(lineage(s.Dir)).skills {
		skills = append(skills, skill.Skill)
	}
	return skills
}

// PrintSkills lists the skills for a person, and says on warnings which could not be read.
func (s Sources) PrintSkills(out, warnings io.Writer) error {
	c := s.catalogue(lineage(s.Dir))
	for _, problem := range c.problems {
		fmt.Fprintln(warnings, "warning:", problem)
	}
	var text strings.Builder
	if len(c.skills) == 0 {
		fmt.Fprintf(&text, "No skills. A skill is a folder with a SKILL.md, in the project's .agents/skills or in %s.\n", filepath.Join(s.Home, "skills"))
	}
	for _, skill := range c.skills {
		use := ""
		if skill.Explicit {
			use = " (only when you name it)"
		}
		fmt.Fprintf(&text, "$%s%s\n  %s\n  %s\n", skill.Name, use, domain.Brief(skill.Description), plaintext.Quote(skill.Path))
	}
	_, err := io.WriteString(out, text.String())
	return err
}
