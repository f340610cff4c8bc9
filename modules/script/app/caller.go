package app

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lintel/lintel/contracts/protocol"
	script "github.com/lintel/lintel/modules/script/contract"
	"github.com/lintel/lintel/modules/script/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Ground is what one thread's scripts stand on.
type Ground struct {
	Run script.Run
	// Host is the thread's own Turn, and Current gives its setup as it is now.
	Host    tools.Turn
	Current func() protocol.Setup
}

// barred are the tools that no script may call: those that run scripts, and the one that could name them.
var barred = []string{"exec", "wait", RunTool, "call_tool"}

// caller takes one script's calls along the road, in the order in which the script made them.
type caller struct {
	Ground
	turn  tools.Turn
	grant tools.Grant
	// admitted is closed when the newest call has its place.
	admitted chan struct{}
	asking   atomic.Int32

	mu    sync.Mutex
	paths []string
	notes []string
}

// maxNotes bounds the hooks' words that wait for the model.
const maxNotes = 50

func (c *caller) callable() []protocol.ToolSpec {
	return slices.DeleteFunc(slices.Clone(c.grant.Callable), func(spec protocol.ToolSpec) bool {
		return slices.Contains(barred, spec.Name)
	})
}

// tool takes a place in the line for a call. The work must be done, or those behind it never start.
func (c *caller) tool(name string, arguments protocol.JSON) work {
	before, mine := c.admitted, make(chan struct{})
	c.admitted = mine
	return func(ctx context.Context) (protocol.JSON, error) {
		admit := sync.OnceFunc(func() { close(mine) })
		defer admit()
		if before != nil {
			<-before
		}
		return c.travel(ctx, name, arguments, admit)
	}
}

// call makes a call that needs no place in the line.
func (c *caller) call(ctx context.Context, name string, arguments protocol.JSON) (protocol.JSON, error) {
	return c.travel(ctx, name, arguments, func() {})
}

// travel may outlast the step of the turn that started its script. So it neither moves the turn's phase nor
// holds the turn up with a question, and it heeds a change of mode.
func (c *caller) travel(ctx context.Context, name string, arguments protocol.JSON, shown func()) (protocol.JSON, error) {
	if slices.Contains(barred, name) {
		return nil, fmt.Errorf("a script cannot call %s", name)
	}
	turn := c.turn
	turn.Setup = c.Current()
	turn.Emit = func(body protocol.EventBody) {
		switch body.(type) {
		case protocol.PhaseChanged:
			return
		case protocol.ItemStarted:
			defer shown()
		}
		c.turn.Emit(body)
	}
	turn.Ask = func(ctx context.Context, question protocol.Approval) protocol.Answer {
		c.asking.Add(1)
		defer c.asking.Add(-1)
		return c.Host.Ask(ctx, question)
	}
	result := c.grant.Call(ctx, turn, protocol.ToolCall{ID: rand.Text(), Name: name, Arguments: string(arguments)})
	c.mu.Lock()
	c.paths = append(c.paths, result.Paths...)
	for _, note := range result.Notes {
		if len(c.notes) < maxNotes && !slices.Contains(c.notes, note) {
			c.notes = append(c.notes, note)
		}
	}
	c.mu.Unlock()
	return domain.Value(result)
}

// touched gives the files that calls have read or changed since it was last asked.
func (c *caller) touched() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	paths := c.paths
	c.paths = nil
	slices.Sort(paths)
	return slices.Compact(paths)
}

// heard gives what hooks have said of its calls since it was last asked, to stand at the end of a result.
func (c *caller) heard() (text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, note := range c.notes {
		text += "\n\nOn a call of " + note
	}
	c.notes = nil
	return text
}
