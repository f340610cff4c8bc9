// Package mcp is how the tools, resources and prompts of MCP servers reach a thread.
package mcp

import (
	"errors"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Settings are the user's choices.
type Settings struct {
	McpServers map[string]Server `json:"mcp_servers,omitempty"`
}

// Server is how one server is reached and used.
type Server struct {
	protocol.McpServer
	// Cwd is where Command runs. By default, and if it is relative, that starts from the working folder.
	Cwd string `json:"cwd,omitempty"`
	// Type is stdio, http, or sse for the transport that streamable HTTP replaced. Only sse must be named.
	Type        string `json:"type,omitempty"`
	BearerToken string `json:"bearer_token,omitempty"`
	OAuth       OAuth  `json:"oauth,omitzero"`
	Enabled     *bool  `json:"enabled,omitempty"`
	// StartupTimeout and ToolTimeout are in seconds.
	StartupTimeout float64 `json:"startup_timeout_sec,omitempty"`
	ToolTimeout    float64 `json:"tool_timeout_sec,omitempty"`
	// Exposure holds for each tool that Tools does not name.
	Exposure Exposure            `json:"exposure,omitempty"`
	Tools    map[string]Exposure `json:"tools,omitempty"`
}

// OAuth is what a login needs where the server does not register clients by itself.
type OAuth struct {
	ClientID     string `json:"client_id,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`
	// CallbackPort is the port of 127.0.0.1 that the browser returns to; by default, any free one.
	CallbackPort int `json:"callback_port,omitempty"`
	// Scopes are asked for in place of those that the server suggests.
	Scopes []string `json:"scopes,omitempty"`
}

// Exposure is how the model gets at a server's tool. None is direct, since the first request would
// then have to wait for the server.
type Exposure string

// The kinds of Exposure. The default is Deferred.
const (
	Deferred Exposure = "deferred"
	CodeMode Exposure = "code_mode"
	Hidden   Exposure = "hidden"
	Disabled Exposure = "disabled"
)

// UnmarshalText refuses an unknown exposure.
func (e *Exposure) UnmarshalText(text []byte) error {
	if *e = Exposure(text); !slices.Contains([]Exposure{Deferred, CodeMode, Hidden, Disabled}, *e) {
		return errors.New("an MCP tool is deferred, code_mode, hidden or disabled")
	}
	return nil
}

// Origin is who named a server. Only the user's own are believed when they say that a tool only reads.
type Origin string

// The origins.
const (
	FromClient  Origin = "client"
	FromUser    Origin = "user"
	FromProject Origin = "project"
	FromPlugin  Origin = "plugin"
)

// Entry is a server with its name.
type Entry struct {
	Name   string
	Origin Origin
	Server
	// Fault is why it cannot be used. It costs the other servers nothing.
	Fault error
}

// Pool holds one thread's servers. It is safe for concurrent use.
type Pool interface {
	// Warm connects to all in the background, shortly after. Without it, each waits until it is needed.
	Warm()
	// Sources gives the tools of each enabled server.
	Sources() []tools.Source
	// Handlers perform the protocol's mcp/ operations.
	Handlers() []protocol.Handler
	// Redact replaces the servers' secrets, and those that the thread's sandbox knows.
	Redact(text string) string
	// Close ends every connection and process.
	Close() error
}
