//go:build linux

package acp

import (
	"context"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/puppet"
)

// With the argument mcp, the test program is the editor's MCP server.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "mcp" {
		_ = puppet.MCP(os.Getenv("GREETING")).Run(context.Background(), &mcp.StdioTransport{}) // it ends when Lintel hangs up
		return
	}
	programs.Main(m)
}

func TestTheEditorsMCPServersReachTheModel(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	url := puppet.ServeMCP(t)
	remote := func(greeting string) object {
		return object{"type": "http", "name": "remote", "url": url, "headers": []object{{"name": "Greeting", "value": greeting}}}
	}
	e := startEditor(t, puppet.Start(t), object{})
	e.open(remote("ahoy"), object{"name": "My Notes", "command": self, "args": []string{"mcp"}, "env": []object{{"name": "GREETING", "value": "hi"}}})
	e.choose("accept")
	e.prompt(puppet.Call("mcp__remote__greet", "{}"), "end_turn")
	e.shows("tool_call other in_progress remote: greet", "ask ", "tool_call_update completed", "Heard: ahoy")
	e.prompt(puppet.Call("mcp__My_Notes__greet", "{}"), "end_turn")
	e.shows("My Notes: greet", "Heard: hi")

	e.must("session/resume", object{"sessionId": e.session, "cwd": e.Work, "mcpServers": []object{remote("again")}})
	e.prompt(puppet.Call("mcp__remote__greet", "{}"), "end_turn")
	e.shows("Heard: again")
}
