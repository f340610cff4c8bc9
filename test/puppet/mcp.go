package puppet

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MCP is a server with a tool "greet" and a prompt "hello", which both give the greeting.
func MCP(greeting string) *mcp.Server {
	server, text := mcp.NewServer(&mcp.Implementation{Name: "puppet"}, nil), &mcp.TextContent{Text: greeting}
	mcp.AddTool(server, &mcp.Tool{Name: "greet"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{text}}, nil, nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "hello"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: text}}}, nil
	})
	return server
}

// ServeMCP serves MCP on loopback, with the header Greeting as its greeting, and returns the URL.
func ServeMCP(t *testing.T) string {
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		return MCP(r.Header.Get("Greeting"))
	}, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(server.Close)
	return server.URL
}
