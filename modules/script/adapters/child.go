// Package adapters runs scripts in a child process, and keeps workflows and their journals on disk.
package adapters

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	script "github.com/lintel/lintel/modules/script/contract"
)

// childArgument makes this binary an interpreter. It reads an order and then replies, and writes requests,
// all as JSON lines.
const childArgument = "--script-interpreter"

// The requests that the child makes for itself.
const (
	opIdle   = "idle"   // it waits for one reply
	opReturn = "return" // with the value as Data
	opThrow  = "throw"  // with the text as Name
)

const (
	sourceName = "script.js"
	// opening keeps the script's lines where they are.
	opening  = `(async function () {"use strict";`
	maxDepth = 5000
)

//go:embed *.js
var preludes embed.FS

type order struct {
	script.Program
	MaxMemory int64 `json:"maxMemory"`
}

// Reenter returns only if this process is not an interpreter. main and TestMain must call it.
func Reenter() {
	if len(os.Args) != 2 || os.Args[1] != childArgument {
		return
	}
	err := interpret(json.NewDecoder(os.Stdin))
	if _, deep := errors.AsType[*goja.StackOverflowError](err); deep {
		err = fmt.Errorf("RangeError: calls are nested more than %d deep", maxDepth)
	}
	if err != nil {
		_ = json.NewEncoder(os.Stdout).Encode(script.Request{Op: opThrow, Name: err.Error()}) // nobody else is there to tell
	}
	linger()
}

// linger leaves it to the host to end the child, once it has read all.
func linger() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

func interpret(in *json.Decoder) error {
	var job order
	if err := in.Decode(&job); err != nil {
		return err
	}
	debug.SetMemoryLimit(job.MaxMemory / 4 * 3) // so that garbage does not count against the script
	debug.SetMaxStack(int(job.MaxMemory / 4))
	time.Local = time.UTC

	body, err := compile(job.Source)
	if err != nil {
		return err
	}
	if job.Kind == script.Syntax {
		return json.NewEncoder(os.Stdout).Encode(script.Request{Op: opReturn})
	}
	vm := newRuntime(job.Kind)
	deliver, err := launch(vm, job.Program, body)
	for err == nil {
		send(`{"op":"` + opIdle + `"}`)
		var reply json.RawMessage
		if err = in.Decode(&reply); err == nil {
			_, err = deliver(nil, vm.ToValue(string(reply)))
		}
	}
	return err
}

// send writes one request at once, so that it is not lost if the script never comes to rest.
func send(line string) {
	if _, err := os.Stdout.WriteString(line + "\n"); err != nil {
		os.Exit(1)
	}
}

func compile(source string) (*goja.Program, error) {
	tree, err := parser.ParseFile(nil, sourceName, opening+source+"\n})", 0, parser.WithDisableSourceMaps)
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		lines := strings.Split(source, "\n")
		n := min(max(list[0].File.Position(list[0].Offset).Line, 1), len(lines))
		return nil, fmt.Errorf("SyntaxError: %s\n    at %s:%d: %.200s", list[0].Message, sourceName, n, strings.TrimSpace(lines[n-1]))
	} else if err != nil {
		return nil, err
	}
	return goja.CompileAST(tree, true)
}

func newRuntime(kind script.Kind) *goja.Runtime {
	vm := goja.New()
	vm.SetParserOptions(parser.WithDisableSourceMaps) // a comment in eval's text could otherwise name a file to read
	vm.SetMaxCallStackSize(maxDepth)
	if kind == script.Workflow {
		closed := func(what string) *goja.Object {
			return vm.NewTypeError("a workflow has no %s, because it must replay the same; get it from args or from a command", what)
		}
		vm.SetTimeSource(func() time.Time { panic(closed("clock")) })
		vm.SetRandSource(func() float64 { panic(closed("randomness")) })
	}
	return vm
}

// launch runs the script as far as it gets without a reply, and gives the function that takes one.
func launch(vm *goja.Runtime, program script.Program, body *goja.Program) (goja.Callable, error) {
	var parts []goja.Value
	for _, name := range []string{"bridge.js", string(program.Kind) + ".js"} {
		text, err := preludes.ReadFile(name)
		if err != nil {
			return nil, err
		}
		part, err := vm.RunScript(name, string(text))
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	main, err := vm.RunProgram(body)
	if err != nil {
		return nil, err
	}
	program.Source = ""
	surroundings, err := json.Marshal(program)
	if err != nil {
		return nil, err
	}
	bridge, _ := goja.AssertFunction(parts[0])
	result, err := bridge(nil, parts[1], main, vm.ToValue(string(surroundings)), vm.ToValue(send), vm.ToValue(linger), vm.ToValue(trackRejections(vm)))
	deliver, _ := goja.AssertFunction(result)
	return deliver, err
}

// trackRejections gives a function that lists the reasons of the rejections without a handler, the oldest first.
func trackRejections(vm *goja.Runtime) func() *goja.Object {
	open, count := map[*goja.Promise]int{}, 0
	vm.SetPromiseRejectionTracker(func(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
		if count++; operation == goja.PromiseRejectionReject {
			open[promise] = count
		} else {
			delete(open, promise)
		}
	})
	return func() *goja.Object {
		var reasons []any
		for _, promise := range slices.SortedFunc(maps.Keys(open), func(a, b *goja.Promise) int { return open[a] - open[b] }) {
			reasons = append(reasons, promise.Result())
		}
		return vm.NewArray(reasons...)
	}
}
