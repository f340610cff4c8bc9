package app

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/script/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

var (
	//go:embed exec.md
	execDescription string
	// execReminder is enough for a model that is trained on exec, and is paid for in each of its requests.
	//go:embed exec_reminder.md
	execReminder string
	//go:embed wait.md
	waitDescription string
)

const (
	maxCells    = 8
	maxPatience = 10 * time.Minute
	// How long exec and wait watch a cell, unless the model says.
	execYieldMs = 30_000
	waitYieldMs = 10_000
)

// CodeMode is one thread's cells.
type CodeMode struct {
	ground Ground
	shelf  shelf

	mu     sync.Mutex
	lastID int
	cells  map[string]*cell // those whose end the model has not heard of
}

// NewCodeMode starts nothing.
func NewCodeMode(ground Ground) *CodeMode {
	return &CodeMode{ground: ground, shelf: shelf{values: map[string]string{}}, cells: map[string]*cell{}}
}

type execInput struct {
	Input string `json:"input"`
}

type waitInput struct {
	CellID    string  `json:"cell_id"`
	YieldMs   float64 `json:"yield_time_ms,omitempty"`
	MaxTokens float64 `json:"max_tokens,omitempty"`
	Terminate bool    `json:"terminate,omitempty"`
}

// Tools gives exec and wait. They change nothing themselves: each nested call is judged on its own.
func (m *CodeMode) Tools(model protocol.Model) []tools.Tool {
	exec, wait := tools.Define("exec", execDescription, m.exec), tools.Define("wait", waitDescription, m.wait)
	traits := tools.Traits{Exposure: tools.Deferred, ReadOnly: true, Scope: tools.Thread}
	if model.CodeMode {
		traits.Exposure, exec.Description = tools.Direct, strings.TrimSpace(execReminder)
	}
	exec.Traits, wait.Traits, exec.Grammar = traits, traits, `start: /[\s\S]+/`
	return []tools.Tool{exec, wait}
}

// exec and wait watch under the turn's own context, so that an interrupt leaves a cell no time for more calls.
func (m *CodeMode) exec(ctx context.Context, turn tools.Turn, in execInput) (tools.Action, error) {
	pragma, err := domain.ReadPragma(in.Input)
	return tools.Action{Run: func(_ context.Context, grant tools.Grant) (tools.Result, error) {
		c, err := m.start(ctx, &caller{Ground: m.ground, turn: turn, grant: grant}, in.Input)
		if err != nil {
			return tools.Result{}, err
		}
		return m.watch(ctx, c, cmp.Or(pragma.YieldMs, execYieldMs), pragma.MaxTokens), nil
	}}, err
}

func (m *CodeMode) wait(ctx context.Context, _ tools.Turn, in waitInput) (tools.Action, error) {
	m.mu.Lock()
	c := m.cells[in.CellID]
	m.mu.Unlock()
	if c == nil {
		return tools.Action{}, fmt.Errorf("there is no cell %q; it has ended, and its end was reported, or it never ran", in.CellID)
	}
	return tools.Action{Run: func(context.Context, tools.Grant) (tools.Result, error) {
		if in.Terminate {
			c.stop(errTerminated)
			<-c.done
		}
		return m.watch(ctx, c, cmp.Or(in.YieldMs, waitYieldMs), in.MaxTokens), nil
	}}, nil
}

func (m *CodeMode) start(ctx context.Context, calls *caller, source string) (*cell, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.cells) == maxCells {
		maps.DeleteFunc(m.cells, func(_ string, c *cell) bool { return c.ended() })
	}
	if len(m.cells) == maxCells {
		return nil, fmt.Errorf("the cells %v still run; end one with wait first", slices.Sorted(maps.Keys(m.cells)))
	}
	m.lastID++
	ctx, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	c := &cell{
		id: strconv.Itoa(m.lastID), caller: calls, errands: newErrands(ctx), shelf: &m.shelf,
		stop: stop, yields: make(chan struct{}), done: make(chan struct{}),
	}
	m.cells[c.id] = c
	go c.run(ctx, source)
	return c, nil
}

func (m *CodeMode) watch(ctx context.Context, c *cell, yieldMs, tokens float64) tools.Result {
	began := time.Now()
	ended := c.ended() || c.await(ctx, domain.Milliseconds(yieldMs, maxPatience))
	if ended {
		m.mu.Lock()
		delete(m.cells, c.id)
		m.mu.Unlock()
	}
	return c.report(ended, time.Since(began), tokens)
}

// EndTurn ends every cell, and returns when none of their calls runs any more. It must come before the gate's
// last word on a turn, so that no cell acts outside that turn's gates and checkpoint.
func (m *CodeMode) EndTurn(turn tools.Turn) {
	m.mu.Lock()
	running := slices.DeleteFunc(slices.Collect(maps.Values(m.cells)), (*cell).ended)
	m.mu.Unlock()
	for _, c := range running {
		c.stop(fmt.Errorf("%w, because its turn ended", errTerminated))
	}
	for _, c := range running {
		<-c.done
		turn.Emit(protocol.Warning{Message: "The script in cell " + c.id + " was stopped part-way, because its turn ended."})
	}
}
