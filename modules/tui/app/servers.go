package app

import (
	"cmp"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

func (u *ui) showServers(string) {
	ask(u.link, protocol.McpServerList, u.session.ref(), func(servers protocol.Page[protocol.McpStatus]) {
		if len(servers.Data) == 0 {
			u.transcript.note("There are no MCP servers. lintel mcp add sets one up.")
			return
		}
		m := &menu{title: "MCP servers"}
		for _, server := range servers.Data {
			var tools [][2]string
			for _, tool := range server.Tools {
				tools = append(tools, [2]string{tool.Name, cmp.Or(text.Row(text.Default.Of(text.OneLine(tool.Description))).Clip(120).String(), "–")})
			}
			var deeds []option
			if len(tools) > 0 {
				deeds = append(deeds, option{label: "List its tools", pick: func() {
					u.transcript.add(append(u.look().Heading(server.Name, serverState(server)), u.look().Pairs(text.Accent, tools...)...))
				}})
			}
			deeds = append(deeds, option{label: "Connect anew", pick: func() {
				ask(u.link, protocol.McpServerRestart, protocol.McpServerRestartParams{ThreadID: u.session.thread.ID, Server: server.Name}, func(now protocol.McpStatus) {
					u.transcript.add(append(u.look().Heading(now.Name, serverState(now)), u.look().Aside(now.Error)...))
				})
			}})
			m.options = append(m.options, u.entry(server.Name, serverState(server), server.Error, deeds...))
		}
		u.panels.open(m)
	})
}

func serverState(server protocol.McpStatus) string {
	switch server.State {
	case protocol.McpConnected:
		return "connected · " + show.Count(len(server.Tools), "tool")
	case protocol.McpNeedsLogin:
		return "needs: lintel mcp login " + server.Name
	}
	return string(server.State)
}
