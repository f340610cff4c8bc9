package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	script "github.com/lintel/lintel/modules/script/contract"
	"github.com/lintel/lintel/modules/script/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// The most that a cell may print between two of the model's looks at it.
const (
	maxPrinted = 4 << 20
	maxImages  = 20
)

// errTerminated is wrapped by each reason for which a cell is ended from outside.
var errTerminated = errors.New("terminated")

// cell is one running script of the model's, and its host.
type cell struct {
	id      string
	caller  *caller
	errands *errands
	shelf   *shelf
	stop    context.CancelCauseFunc
	// yields takes a value when the model looks and the script wants that look to end.
	yields chan struct{}
	done   chan struct{}
	err    error // set before done is closed

	mu      sync.Mutex
	printed strings.Builder
	images  []protocol.Image
}

func (c *cell) run(ctx context.Context, source string) {
	defer close(c.done)
	defer c.stop(nil)
	program := script.Program{Kind: script.Cell, Source: source, Tools: c.caller.callable(), Data: c.shelf.all()}
	value, err := c.caller.Run(ctx, program, c)
	if value != nil {
		err = c.print(domain.Plain(value))
	}
	dropped := 0
	for _, request := range c.errands.held {
		if request.Op == "tool" {
			dropped++
		}
	}
	if err == nil && dropped > 0 {
		err = c.print(fmt.Sprintf("[%d of its tool calls did not run, because it ended without awaiting them]", dropped))
	}
	c.errands.end()
	if c.err = err; err != nil && ctx.Err() != nil {
		c.err = context.Cause(ctx)
	}
}

// Take implements script.Host.
func (c *cell) Take(request script.Request) error {
	switch request.Op {
	case "text":
		return c.print(request.Name)
	case "image":
		return c.show(request.Name)
	case "store":
		return c.shelf.put(request.Name, domain.Plain(request.Data))
	}
	return c.errands.hold(request)
}

// Next implements script.Host.
func (c *cell) Next(ctx context.Context) (script.Reply, error) {
	c.errands.start(func(request script.Request) work {
		switch request.Op {
		case "sleep":
			return sleep(request)
		case "yield":
			return c.yield
		}
		return c.caller.tool(request.Name, request.Data)
	})
	return c.errands.next(ctx)
}

func (c *cell) yield(ctx context.Context) (protocol.JSON, error) {
	select {
	case c.yields <- struct{}{}:
	case <-ctx.Done():
	}
	return nil, nil
}

func (c *cell) print(text string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.printed.Len()+len(text) >= maxPrinted {
		return fmt.Errorf("the script passed its limit of %d MiB of output", maxPrinted>>20)
	}
	c.printed.WriteString(text)
	c.printed.WriteByte('\n')
	return nil
}

func (c *cell) show(url string) error {
	picture, err := domain.ReadImage(url)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.images) == maxImages {
		return fmt.Errorf("the script passed its limit of %d images", maxImages)
	}
	c.images = append(c.images, picture)
	return nil
}

func (c *cell) ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// await reports whether the cell has ended. Time does not run out while the user is being asked, since the
// model could only wait again.
func (c *cell) await(ctx context.Context, patience time.Duration) (ended bool) {
	steered, _ := ctx.Value(agent.Steered{}).(<-chan struct{})
	for timer := time.NewTimer(patience); ; timer.Reset(time.Second) {
		select {
		case <-c.done:
			return true
		case <-c.yields:
			return false
		case <-steered:
			return false
		case <-ctx.Done():
			c.stop(fmt.Errorf("%w, because the turn was interrupted", errTerminated))
			<-c.done
			return true
		case <-timer.C:
			if c.caller.asking.Load() == 0 {
				return false
			}
		}
	}
}

// report gives what is new, under the headings that models are trained on.
func (c *cell) report(ended bool, took time.Duration, tokens float64) tools.Result {
	c.mu.Lock()
	output, images := c.printed.String(), c.images
	c.printed.Reset()
	c.images = nil
	c.mu.Unlock()

	result := tools.Result{Images: images, Paths: c.caller.touched()}
	state := "Script completed"
	output = domain.Budget(output, tokens)
	switch {
	case !ended:
		state = "Script running with cell ID " + c.id
	case errors.Is(c.err, errTerminated):
		state = "Script " + c.err.Error()
	case c.err != nil:
		cause, _, _ := strings.Cut(c.err.Error(), "\n")
		state, result.Failed, result.Summary = "Script failed", true, "Script failed: "+cause
		output += "Script error:\n" + c.err.Error()
	}
	result.Text = fmt.Sprintf("%s\nWall time %.1f seconds\nOutput:\n%s", state, took.Seconds(), strings.TrimSuffix(output, "\n")) + c.caller.heard()
	return result
}
