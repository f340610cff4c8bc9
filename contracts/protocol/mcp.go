package protocol

// Operations on the MCP servers of an open thread.
var (
	// McpServerList tells how each server stands now, by name. It waits for none.
	McpServerList = op[ThreadRef, Page[McpStatus]]("mcp/server/list")
	// McpServerRestart connects to a server anew, as after a failure or a login, and waits for the outcome.
	McpServerRestart = op[McpServerRestartParams, McpStatus]("mcp/server/restart")
	// McpPromptList lists the prompts of the servers that are connected now. It waits for none.
	McpPromptList = op[ThreadRef, Page[McpPrompt]]("mcp/prompt/list")
	// McpPromptGet fills in a prompt, and gives it as the input for a turn.
	McpPromptGet = op[McpPromptGetParams, McpPromptResult]("mcp/prompt/get")
)

// McpServer says how an MCP server is reached: by a command, or at a URL.
type McpServer struct {
	// Command starts a server that speaks on its standard input and output.
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	// URL is that of a streamable HTTP server.
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// McpState is how the connection to a server stands.
type McpState string

// The states of a server.
const (
	McpStarting   McpState = "starting"
	McpConnected  McpState = "connected"
	McpNeedsLogin McpState = "authenticationRequired" // run lintel mcp login
	McpFailed     McpState = "failed"
	McpDisabled   McpState = "disabled"
)

// McpStatus is one server of a thread.
type McpStatus struct {
	Name string `json:"name"`
	// Origin is who named it: user, project, plugin or client.
	Origin string   `json:"origin"`
	State  McpState `json:"state"`
	// Error says why it is not connected.
	Error string    `json:"error,omitempty"`
	Tools []McpTool `json:"tools,omitempty"`
}

// McpTool is a tool that a server offers. Its texts are the server's own.
type McpTool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// ReadOnly is the server's claim that it changes nothing.
	ReadOnly bool `json:"readOnly,omitempty"`
}

// McpServerRestartParams names a server of a thread.
type McpServerRestartParams struct {
	ThreadID string `json:"threadId"`
	Server   string `json:"server"`
}

// McpPrompt is a template that a server offers, for use as a slash command.
type McpPrompt struct {
	Server      string              `json:"server"`
	Name        string              `json:"name"`
	Description string              `json:"description,omitempty"`
	Arguments   []McpPromptArgument `json:"arguments,omitempty"`
}

// McpPromptArgument is a blank in an McpPrompt.
type McpPromptArgument struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
}

// McpPromptGetParams names a prompt and fills its blanks.
type McpPromptGetParams struct {
	ThreadID  string            `json:"threadId"`
	Server    string            `json:"server"`
	Name      string            `json:"name"`
	Arguments map[string]string `json:"arguments,omitempty"`
}

// McpPromptResult is a filled prompt.
type McpPromptResult struct {
	Input []Input `json:"input"`
}

// McpToolCall is a call of an MCP server's tool.
type McpToolCall struct {
	Server string `json:"server"`
	// Tool is the server's own name for it.
	Tool      string `json:"tool"`
	Arguments JSON   `json:"arguments"`
	// Subject words the arguments for a person.
	Subject string         `json:"subject,omitempty"`
	Result  *McpCallResult `json:"result,omitempty"`
	// Error is set if the call was declined or got no answer. A failure that the tool reports is a Result.
	Error      *McpCallError `json:"error,omitempty"`
	DurationMs int64         `json:"durationMs,omitempty"`
	// Summary is the result in one line, for a person.
	Summary string `json:"summary,omitempty"`
	Outcome
}

// McpCallResult is what a tool answered, as far as the model gets to read it.
type McpCallResult struct {
	Content           []McpContent `json:"content"`
	StructuredContent JSON         `json:"structuredContent,omitempty"`
}

// McpContent is one block of an McpCallResult.
type McpContent struct {
	Type string `json:"type"` // text
	Text string `json:"text"`
}

// McpCallError says why a call has no result.
type McpCallError struct {
	Message string `json:"message"`
}
