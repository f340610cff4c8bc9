package adapters

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/lintel/lintel/contracts/protocol"
	launch "github.com/lintel/lintel/modules/launch/contract"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Console performs the lintel mcp commands that reach servers.
type Console struct {
	pool *pool
	out  io.Writer
}

// NewConsole gives a console that prints to out. It needs no Ground.Host. Close it after use.
func NewConsole(ground Ground, entries []mcp.Entry, out io.Writer) Console {
	ground.Host, ground.NoQuestions = tools.Turn{Emit: func(protocol.EventBody) {}}, true
	return Console{open(ground, entries), out}
}

// Close ends the servers' processes.
func (c Console) Close() error { return c.pool.Close() }

// List connects to every server, and prints how it stands.
func (c Console) List(ctx context.Context, asJSON bool) error {
	var all sync.WaitGroup
	for _, s := range c.pool.servers {
		all.Go(func() { _, _ = s.ready(ctx) }) // the status tells of a failure
	}
	all.Wait()
	statuses := c.pool.statuses()
	if asJSON {
		return json.NewEncoder(c.out).Encode(statuses)
	} else if len(statuses) == 0 {
		_, err := fmt.Fprintln(c.out, "There are no MCP servers. Add one with: lintel mcp add")
		return err
	}
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	for _, status := range statuses {
		detail := status.Error
		if status.State == protocol.McpConnected {
			detail = strings.TrimSuffix(fmt.Sprintf("tools: %d; %s", len(status.Tools), detail), "; ")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", plaintext.Words(status.Name), status.Origin, status.State, plaintext.Words(detail))
	}
	return table.Flush()
}

// Login prints the address of a server's login page, opens it if browse is set, and waits for the user.
func (c Console) Login(ctx context.Context, name string, browse bool) error {
	s, err := c.pool.find(name)
	if err != nil {
		return protocol.Errorf(protocol.CodeInvalid, "%v", err)
	}
	err = s.login(ctx, func(address string) {
		fmt.Fprintf(c.out, "Log in to %s at:\n%s\n", name, plaintext.Words(address))
		if browser := launch.Browser(address); browse && browser.Start() == nil { // without one, the address is there to copy
			go func() { _ = browser.Wait() }()
		}
	})
	if err != nil {
		return fmt.Errorf("log in to %s: %s", name, plaintext.Words(s.explain(err)))
	}
	_, err = fmt.Fprintf(c.out, "Logged in to %s.\n", name)
	return err
}

// Logout forgets a server's login.
func (c Console) Logout(name string) error {
	s, err := c.pool.find(name)
	if err != nil {
		return protocol.Errorf(protocol.CodeInvalid, "%v", err)
	}
	if err := os.Remove(vaultPath(c.pool.Home, s.URL)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no login to %s is stored", name)
	} else if err != nil {
		return fmt.Errorf("forget the login to %s: %w", name, err)
	}
	_, err = fmt.Fprintf(c.out, "Logged out of %s.\n", name)
	return err
}
