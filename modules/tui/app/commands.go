package app

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	tui "github.com/lintel/lintel/modules/tui/contract"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// need is what a command waits for.
type need int

const (
	nothing need = iota
	openThread
	idleThread
)

// command is a slash command. run gets the text after its name.
type command struct {
	name, about string
	needs       need
	run         func(rest string)
}

func (u *ui) commands() []command {
	// A further thread keeps the setup of this one, and the folders of the command line.
	like := protocol.Opening{Setup: u.session.thread.Setup, AddDirs: u.launch.Opening.AddDirs}
	if origin := u.session.thread.WorktreeOf; origin != "" {
		like.Cwd, like.Worktree = origin, true
	}
	// An earlier thread keeps its own mode and model, but not a sandbox or policy other than the command line's.
	earlier := protocol.Opening{Setup: protocol.Setup{Sandbox: u.launch.Opening.Sandbox, ApprovalPolicy: u.launch.Opening.ApprovalPolicy}}
	all := []command{
		{"help", "List the commands and keys", nothing, u.help},
		{"model", "Choose the model and its effort", openThread, u.pickModel},
		{"mode", "Choose what needs your yes", openThread, u.pickMode},
		{"new", "Start a new thread", idleThread, func(string) { u.switchTo(tui.New, "", like) }},
		{"resume", "Go on with an earlier thread", idleThread, func(string) { u.pickThread(tui.Resume, earlier) }},
		{"fork", "Go on in a copy of this thread", idleThread, func(string) { u.switchTo(tui.Fork, u.session.thread.ID, protocol.Opening{}) }},
		{"undo", "Take back the last turn's changes", idleThread, u.undo},
		{"redo", "Bring back what was undone", idleThread, u.redo},
		{"rewind", "Go back to before a message", idleThread, u.rewind},
		{"diff", "View this thread's changes", openThread, u.diff},
		{"compact", "Summarise the history, around a focus", idleThread, func(focus string) {
			ask(u.link, protocol.ThreadCompact, protocol.ThreadCompactParams{ThreadID: u.session.thread.ID, Focus: focus}, nil)
		}},
		{"context", "Show what fills the context", openThread, func(string) {
			ask(u.link, protocol.ThreadContext, u.session.ref(), func(c protocol.Context) { u.transcript.add(u.look().Context(c)) })
		}},
		{"status", "Show the thread's setup and usage", openThread, u.showStatus},
		{"arch", "Show the modules and their headroom", openThread, u.showArchitecture},
		{"init", "Offer a policy and an AGENTS.md", idleThread, u.initialise},
		{"skills", "Choose a skill", openThread, u.pickSkill},
		{"review", "Have a change reviewed", idleThread, u.review},
		{"goal", "Work turn after turn to an objective", openThread, u.goal},
		{"agents", "See and stop agents, jobs and schedules", openThread, u.showWork},
		{"mcp", "Show the MCP servers", openThread, u.showServers},
	}
	if u.launch.Share != nil {
		all = append(all, command{"remote", "Share with a browser; lan for a phone", openThread, u.share})
	}
	all = append(all,
		command{"copy", "Copy the last reply", nothing, u.copyReply},
		command{"export", "Write the thread to a Markdown file", openThread, u.export},
		command{"quit", "Leave", nothing, func(string) { u.quit() }})
	return u.withPrompts(all)
}

// findCommand takes a name without its prefix too. It gives -1 if there is none.
func findCommand(all []command, name string) int {
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(all, func(c command) bool { return strings.HasSuffix(c.name, ":"+name) })
}

// command leaves the draft as it is, unless the command runs.
func (u *ui) command(name, rest string) {
	if usual := map[string]string{"exit": "quit", "clear": "new", "?": "help"}[name]; usual != "" {
		name = usual
	}
	all := u.commands()
	switch i := findCommand(all, name); {
	case i < 0 && name == "memory":
		u.status.flash("In a shell: lintel memory list")
	case i < 0 && name == "hooks":
		u.status.flash("In a shell: lintel hooks")
	case i < 0:
		u.status.flash("There is no /" + name + ". /help lists the commands.")
	case all[i].needs == nothing, all[i].needs == openThread && u.session.ready(), u.free("/" + name):
		u.takeDraft()
		all[i].run(rest)
	}
}

func (u *ui) help(string) {
	var commands, bindings [][2]string
	for _, c := range u.commands() {
		commands = append(commands, [2]string{"/" + c.name, c.about})
	}
	for _, key := range []struct {
		action keys.Action
		about  string
	}{
		{keys.Send, "Send, or steer the running turn"}, {keys.Queue, "Queue for after the running turn"}, {keys.Newline, "New line"},
		{keys.Interrupt, "Stop the turn"}, {keys.Mode, "Next mode"}, {keys.Transcript, "Transcript"}, {keys.Open, "Open a paste, or all that is folded"},
		{keys.Search, "Search earlier prompts"}, {keys.Editor, "Write in $EDITOR"}, {keys.PasteImage, "Attach the clipboard's image"},
		{keys.Undo, "Undo typing"}, {keys.Cancel, "Clear, stop, or twice to leave"},
	} {
		if others := u.keys.All(key.action); key.action == keys.Newline && len(others) > 1 {
			key.about += "; also " + strings.Join(others[1:], " or ")
		}
		bindings = append(bindings, [2]string{u.keys.For(key.action), key.about})
	}
	bindings = append(bindings, [2]string{"@", "Name a file"}, [2]string{"$", "Use a skill"}, [2]string{"!", "Run a shell command yourself"})
	section := func(title string, pairs [][2]string) block {
		return block{landmark: true, render: func(look show.Look) []text.Line {
			return append(look.Heading(title, ""), look.Pairs(text.Accent, pairs...)...)
		}}
	}
	// The keys come first, since typing / lists the commands too.
	u.panels.open(&pager{title: "Help", landmark: "sections", blocks: []block{section("Keys", bindings), section("Commands", commands)}})
}
