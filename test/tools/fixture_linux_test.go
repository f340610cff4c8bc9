// Package tools_test drives the built-in tools through their box, on a real sandbox and real files.
package tools_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	builtin "github.com/lintel/lintel/modules/tools/adapters"
	toolbox "github.com/lintel/lintel/modules/tools/app"
	tools "github.com/lintel/lintel/modules/tools/contract"
	results "github.com/lintel/lintel/modules/tools/domain"
	workspaces "github.com/lintel/lintel/modules/workspace/adapters"
	"github.com/lintel/lintel/test/programs"
)

func TestMain(m *testing.M) {
	programs.NeedSandbox()
	os.Exit(m.Run())
}

const providerKey = "sk-test-0123456789abcdef"

type args map[string]any

// bench is one thread's tools. Its judge allows what the sandbox contains.
type bench struct {
	*testing.T
	dir, home string
	box       sandbox.Box
	tools     tools.Box
	handlers  []protocol.Handler
	turn      tools.Turn
	level     protocol.SandboxMode
	permit    func(host string, port int) error

	mu     sync.Mutex
	events []protocol.EventBody
	more   chan struct{}
}

func newBench(t *testing.T, model protocol.Model, files map[string]string) *bench {
	t.Helper()
	b := &bench{T: t, dir: t.TempDir(), home: t.TempDir(), level: protocol.SandboxWorkspaceWrite, more: make(chan struct{}, 1)}
	for name, content := range files {
		b.write(filepath.Join(b.dir, name), content)
	}
	b.box = sandboxes.Open(sandbox.Scope{
		ThreadID: "t", Workspace: b.dir, Home: b.home, Secrets: []string{providerKey},
		Permit: func(_ context.Context, host string, port int) error { return b.permit(host, port) },
	})
	t.Cleanup(func() { b.must(b.box.Close()) })
	b.turn = tools.Turn{Setup: protocol.Setup{Cwd: b.dir}, Emit: func(event protocol.EventBody) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.events = append(b.events, event)
		select {
		case b.more <- struct{}{}:
		default:
		}
	}}
	shelf := builtin.Shelf(filepath.Join(b.home, "output", "t"))
	own, handlers := builtin.Builtin(builtin.Ground{Model: model, Box: b.box, Patches: patches.New(), Walk: workspaces.Walk, Host: b.turn, Shelf: shelf})
	b.handlers = handlers
	var err error
	b.tools, err = toolbox.New(toolbox.Parts{
		Tools: own,
		Judge: b, Gate: func(context.Context, tools.Turn, tools.Action) tools.Ruling { return tools.Ruling{} },
		Current: func() protocol.Setup { return b.turn.Setup },
		Redact:  b.box.Redact, Limit: results.Limit(model.ContextWindow), Save: shelf.Save,
	})
	b.must(err)
	return b
}

func (b *bench) Decide(_ protocol.Setup, action permission.Action) permission.Decision {
	if action.Beyond != "" {
		return permission.Decision{Verdict: permission.Deny, Reason: action.Beyond}
	}
	if action.Unconfined != "" {
		b.Error(action.Unconfined)
	}
	return permission.Decision{Sandbox: b.level}
}

func (*bench) Remember(protocol.Setup, permission.Action, protocol.Decision) error { return nil }

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) write(path, content string) {
	b.must(os.MkdirAll(filepath.Dir(path), 0o755))
	b.must(os.WriteFile(path, []byte(content), 0o644))
}

func (b *bench) call(ctx context.Context, name string, in args) (result *protocol.Message) {
	arguments, _ := json.Marshal(in)
	for result = range b.tools.Run(ctx, b.turn, []protocol.ToolCall{{Name: name, Arguments: string(arguments)}}) {
	}
	return result
}

// gives calls a tool, whose text must match a regular expression.
func (b *bench) gives(name string, in args, want string) *protocol.Message {
	b.Helper()
	result := b.call(b.Context(), name, in)
	if !regexp.MustCompile(want).MatchString(result.Text) {
		b.Errorf("%s %v gave %q, want %q", name, in, results.Shorten(result.Text, 900, ""), want)
	}
	return result
}

func seen[E any](b *bench) (found []E) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, event := range b.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// await returns once there have been n events of type E.
func await[E any](b *bench, n int) []E {
	for len(seen[E](b)) < n {
		select {
		case <-b.more:
		case <-time.After(20 * time.Second):
			b.Errorf("no %T came", *new(E))
			return make([]E, n)
		}
	}
	return seen[E](b)
}
