package domain

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
)

// The limits of one rule file.
const (
	MaxRuleFile = 1 << 20
	maxSteps    = 1_000_000
)

// RuleFile is the content of a *.rules file.
type RuleFile struct {
	Name string
	Text []byte
}

// Load runs rule files and their self-tests. Its error has CodeInvalid, and names the file and the line.
func Load(files []RuleFile) (*Rules, error) {
	rules := &Rules{executables: map[string][]string{}}
	for _, file := range files {
		if err := (&declarations{rules: rules}).run(file); err != nil {
			return nil, protocol.Errorf(protocol.CodeInvalid, "%v", err)
		}
	}
	return rules, nil
}

// declarations are the functions that one file can call.
type declarations struct {
	rules *Rules
	// tests wait for the end of the file, since a later host_executable bears on them.
	tests []func() error
}

// call is one use of such a function.
type call struct {
	source string
	unpack func(pairs ...any) error
}

func (d *declarations) run(file RuleFile) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file.Text)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	var memory meter
	functions := memory.functions()
	for name, declare := range map[string]func(call) error{
		"prefix_rule": d.prefix, "network_rule": d.network, "tool_rule": d.tool, "host_executable": d.executable,
	} {
		functions[name] = memory.guarded(starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			return starlark.None, declare(call{
				source: fmt.Sprintf("%s:%d", file.Name, thread.CallFrame(1).Pos.Line),
				unpack: func(pairs ...any) error { return starlark.UnpackArgs(name, args, named, pairs...) },
			})
		}))
	}
	source, err := (&syntax.FileOptions{TopLevelControl: true, GlobalReassign: true}).Parse(file.Name, text, 0)
	if err == nil {
		err = instrument(source)
	}
	if err != nil {
		return err
	}
	program, err := starlark.FileProgram(source, functions.Has)
	if err != nil {
		return err
	}
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.SetMaxExecutionSteps(maxSteps)
	_, err = program.Init(thread, functions)
	if failure, ok := errors.AsType[*starlark.EvalError](err); ok {
		for i := range failure.CallStack {
			if at := failure.CallStack.At(i).Pos; at.Filename() == file.Name {
				return fmt.Errorf("%s:%d: %s", file.Name, at.Line, failure.Msg)
			}
		}
	}
	for _, test := range d.tests {
		if err == nil {
			err = test()
		}
	}
	return err
}

func (c call) ruling(decision string, justification starlark.Value) (Ruling, error) {
	ruling := Ruling{Source: c.source}
	if justification != nil {
		if ruling.Justification, _ = starlark.AsString(justification); strings.TrimSpace(ruling.Justification) == "" {
			return ruling, errors.New("justification must be text that is not empty")
		}
	}
	for _, ruling.Verdict = range []permission.Verdict{permission.Allow, permission.Ask, permission.Deny} {
		if DecisionName(ruling.Verdict) == decision {
			return ruling, nil
		}
	}
	return ruling, fmt.Errorf(`decision must be "allow", "prompt" or "forbidden", not %q`, decision)
}

// DecisionName is a verdict as rule files spell it.
func DecisionName(v permission.Verdict) string { return [...]string{"allow", "prompt", "forbidden"}[v] }

// stringList reads a list of strings.
func stringList(value starlark.Value) (items []string, ok bool) {
	list, ok := value.(*starlark.List)
	if !ok {
		return nil, false
	}
	for item := range list.Elements() {
		text, ok := starlark.AsString(item)
		if !ok {
			return nil, false
		}
		items = append(items, text)
	}
	return items, true
}
