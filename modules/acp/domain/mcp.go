package domain

import (
	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
)

// McpServers are the servers that an editor names, as a thread takes them.
func McpServers(named []wire.McpServer) (map[string]protocol.McpServer, error) {
	servers := map[string]protocol.McpServer{}
	for _, server := range named {
		values := map[string]string{}
		switch {
		case server.Stdio != nil:
			for _, variable := range server.Stdio.Env {
				values[variable.Name] = variable.Value
			}
			servers[server.Stdio.Name] = protocol.McpServer{Command: server.Stdio.Command, Args: server.Stdio.Args, Env: values}
		case server.Http != nil:
			for _, header := range server.Http.Headers {
				values[header.Name] = header.Value
			}
			servers[server.Http.Name] = protocol.McpServer{URL: server.Http.Url, Headers: values}
		default:
			return nil, protocol.Errorf(protocol.CodeInvalid, "an MCP server must be a command or speak streamable HTTP")
		}
	}
	if len(servers) < len(named) {
		return nil, protocol.Errorf(protocol.CodeInvalid, "two MCP servers have the same name")
	}
	return servers, nil
}
