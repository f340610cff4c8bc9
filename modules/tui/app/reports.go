package app

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// showStatus asks for the window, which the thread knows only after a reply and only of that reply's model.
func (u *ui) showStatus(string) {
	thread := u.session.thread
	try(u.link, protocol.ThreadContext, u.session.ref(), func(context protocol.Context, _ error) {
		thread.TokenUsage.ModelContextWindow = cmp.Or(context.TokenUsage.ModelContextWindow, thread.TokenUsage.ModelContextWindow)
		thread.TokenUsage.ContextTokens = cmp.Or(show.ContextSize(context), thread.TokenUsage.ContextTokens)
		u.printStatus(thread)
	})
}

func (u *ui) printStatus(thread protocol.Thread) {
	look := u.look()
	used := thread.TokenUsage.Total
	window := ""
	if size := thread.TokenUsage.ModelContextWindow; size > 0 {
		window = show.Tokens(thread.TokenUsage.ContextTokens) + " of " + show.Tokens(size) + " tokens"
	}
	u.transcript.add(append(look.Heading("Status", ""), look.Pairs(text.Muted, [][2]string{
		{"thread", thread.ID}, {"name", thread.Name}, {"engine", u.engine()},
		{"folder", strings.Join(append([]string{u.desk.Tilde(thread.Cwd)}, thread.AddDirs...), "\n")},
		{"model", thread.Model}, {"effort", thread.Effort}, {"mode", string(thread.Mode)},
		{"sandbox", string(thread.Sandbox)}, {"approval", string(thread.ApprovalPolicy)}, {"context", window},
		{"tokens", fmt.Sprintf("%s in (%s cached), %s out", show.Tokens(used.InputTokens), show.Tokens(used.CachedInputTokens), show.Tokens(used.OutputTokens))},
		{"cost", show.Cost(used.Cost)}, {"log", u.desk.Tilde(thread.Path)},
	}...)...))
}

func (u *ui) showArchitecture(string) {
	u.status.errand = "Checking the architecture"
	try(u.link, protocol.ArchitectureRead, u.place(), func(read protocol.Architecture, err error) {
		switch u.status.errand = ""; {
		case errors.Is(err, protocol.CodeNotFound):
			u.transcript.note("There is no architecture policy here. /init infers one from the code.")
		case err != nil:
			u.transcript.fail(err)
		default:
			u.session.architecture = &read
			u.transcript.add(u.look().Architecture(read))
		}
	})
}

func (u *ui) pickSkill(string) {
	ask(u.link, protocol.SkillsList, u.place(), func(skills protocol.Page[protocol.Skill]) {
		if u.session.skills = skills.Data; len(skills.Data) == 0 {
			u.transcript.note("There are no skills. A skill is a folder with a SKILL.md, under .agents/skills.")
			return
		}
		var options []option
		for _, skill := range skills.Data {
			options = append(options, option{label: "$" + skill.Name, hint: text.OneLine(skill.Description), pick: func() { u.composer.editor.Insert("$" + skill.Name + " ") }})
		}
		m := &menu{title: "Use a skill"}
		m.filter(options)
		u.panels.open(m)
	})
}

func (u *ui) copyReply(string) {
	if u.transcript.reply == "" {
		u.status.flash("There is no reply yet")
		return
	}
	u.term.Copy(u.transcript.reply)
	u.status.flash("Sent the last reply to the clipboard")
}

func (u *ui) export(name string) {
	id, to := u.session.thread.ID, u.link
	to.later(func() func() {
		read, err := protocol.Call(to.ctx, to.client, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: id, IncludeTurns: true})
		if err == nil {
			name, err = u.desk.Save(cmp.Or(name, "lintel-"+id[max(len(id)-8, 0):]+".md"), show.Export(read.Thread))
		}
		if err != nil {
			return func() { u.transcript.fail(err) }
		}
		return func() { u.transcript.note("Wrote " + u.desk.Tilde(name)) }
	})
}
