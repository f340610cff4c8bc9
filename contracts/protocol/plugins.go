package protocol

// Operations on slash commands: prompts that the user, a trusted project or a plugin has saved under a name.
var (
	SlashCommandList = op[Place, Page[SlashCommand]]("slashCommand/list")
	// SlashCommandExpand runs nothing: the client sends the text as the user's input. An unknown name
	// gives CodeNotFound.
	SlashCommandExpand = op[SlashCommandExpandParams, SlashCommandText]("slashCommand/expand")
)

// SlashCommand is a saved prompt.
type SlashCommand struct {
	// Name has no slash. That of a plugin's command is plugin:command.
	Name        string `json:"name"`
	Description string `json:"description"`
	// ArgumentHint says what to type after the name.
	ArgumentHint string `json:"argumentHint,omitempty"`
}

// SlashCommandExpandParams is a slash command as the user typed it.
type SlashCommandExpandParams struct {
	Place
	// Name may leave out the plugin, if no other command ends in the same way.
	Name string `json:"name"`
	// Arguments is the rest of the line.
	Arguments string `json:"arguments,omitempty"`
}

// SlashCommandText is the prompt that a slash command stands for.
type SlashCommandText struct {
	Text string `json:"text"`
}
