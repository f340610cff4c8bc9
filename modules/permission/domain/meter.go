package domain

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

const (
	// maxHandled bounds the bytes that one rule file's operations take and make, in all.
	maxHandled = 128 << 20
	// valueSize is what a value counts for beside its content. Past maxValueDepth it may well hold itself.
	valueSize     = 32
	maxValueDepth = 100
)

// meter bounds a rule file's memory. The interpreter counts only steps, and one step can make gigabytes, so each
// operation whose cost depends on its operands pays before it runs.
type meter struct{ spent int64 }

func (m *meter) pay(size int64) error {
	if m.spent += min(size, maxHandled+1); m.spent > maxHandled {
		return fmt.Errorf("the file works on more than %d MiB of values, or on one of more than %d levels", maxHandled>>20, maxValueDepth)
	}
	return nil
}

// size counts a value as if it were written out, up to just past maxHandled.
func size(value starlark.Value, depth int) int64 {
	total := int64(valueSize)
	switch value := value.(type) {
	case starlark.String, starlark.Bytes:
		total += int64(starlark.Len(value))
	case starlark.Int:
		if _, small := value.Int64(); !small { // multiplying and printing take more than linear time
			words := int64(value.BigInt().BitLen() / 32)
			total += words * words
		}
	case starlark.Iterable:
		if depth > maxValueDepth || starlark.Len(value) > maxHandled/valueSize {
			return maxHandled + 1
		}
		members := value.Iterate()
		defer members.Done()
		for member := starlark.Value(nil); total <= maxHandled && members.Next(&member); {
			total += size(member, depth+1)
			if dict, ok := value.(*starlark.Dict); ok && total <= maxHandled {
				member, _, _ = dict.Get(member)
				total += size(member, depth+1)
			}
		}
	}
	return min(total, maxHandled+1)
}

// operation pays for x op y.
func (m *meter) operation(op syntax.Token, x, y starlark.Value) error {
	if _, list := x.(*starlark.List); list && op == syntax.PLUS_EQ { // it grows in place
		return m.pay(size(y, 0))
	}
	if _, count := x.(starlark.Int); count {
		x, y = y, x
	}
	times, err := starlark.AsInt32(y)
	switch length := int64(starlark.Len(x)); {
	case length > 0 && err == nil && (op == syntax.STAR || op == syntax.STAR_EQ):
		return m.pay(size(x, 0) * int64(max(times, 1)))
	case length > 0 && (op == syntax.PERCENT || op == syntax.PERCENT_EQ):
		return m.pay(size(x, 0) + length/2*size(y, 0))
	}
	return m.pay(size(x, 0) + size(y, 0))
}

// guarded makes a built-in function or method pay for its arguments and its result.
func (m *meter) guarded(value starlark.Value) starlark.Value {
	function, ok := value.(*starlark.Builtin)
	if !ok || function.Name() == "len" || function.Name() == "range" {
		return value
	}
	return starlark.NewBuiltin(function.Name(), func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		cost := size(args, 0)
		for _, pair := range named {
			cost = min(cost+size(pair[1], 0), maxHandled+1)
		}
		if text, ok := function.Receiver().(starlark.String); ok && among(function.Name(), "join replace format") {
			cost *= int64(len(text) + 1)
		} else if ok {
			cost += int64(len(text)) * valueSize // it may be split
		}
		if err := m.pay(cost); err != nil {
			return nil, err
		}
		result, err := function.CallInternal(thread, args, named)
		if err != nil {
			return nil, err
		}
		return m.guarded(result), m.pay(size(result, 0))
	})
}

// operand stands in for a value left of an operator or a dot.
type operand struct {
	starlark.Value
	meter *meter
}

func (o operand) Binary(op syntax.Token, y starlark.Value, _ starlark.Side) (starlark.Value, error) {
	if err := o.meter.operation(op, o.Value, y); err != nil {
		return nil, err
	}
	return starlark.Binary(op, o.Value, y)
}

func (o operand) Attr(name string) (method starlark.Value, err error) {
	if value, ok := o.Value.(starlark.HasAttrs); ok {
		method, err = value.Attr(name)
	}
	return o.meter.guarded(method), err
}

func (operand) AttrNames() []string { return nil }

// functions gives the language's own, guarded, and those that instrument calls, whose names no file can spell.
func (m *meter) functions() starlark.StringDict {
	all := starlark.StringDict{}
	for name, value := range starlark.Universe {
		if _, ok := value.(*starlark.Builtin); ok {
			all[name] = m.guarded(value)
		}
	}
	for name, run := range map[string]func(starlark.Tuple) (starlark.Value, error){
		"$operand": func(args starlark.Tuple) (starlark.Value, error) { return operand{args[0], m}, nil },
		"$whole":   func(args starlark.Tuple) (starlark.Value, error) { return args[0], m.pay(size(args[0], 0)) },
		"$update": func(args starlark.Tuple) (starlark.Value, error) {
			op, _ := starlark.AsInt32(args[2])
			return args[0], m.operation(syntax.Token(op), args[1], args[0])
		},
	} {
		all[name] = starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			return run(args)
		})
	}
	return all
}

// instrument rewrites a file so that its operations go through a meter's functions.
func instrument(file *syntax.File) (err error) {
	var edits []func() // they wait, so that the walk does not meet what they add
	through := func(function string, at syntax.Position, slot *syntax.Expr, more ...syntax.Expr) {
		edits = append(edits, func() {
			*slot = &syntax.CallExpr{Fn: &syntax.Ident{NamePos: at, Name: function}, Lparen: at, Args: slices.Insert(more, 0, *slot), Rparen: at}
		})
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryExpr:
			switch op := node.Op.String(); {
			case among(op, "= and or"):
			case among(op, "== != < > <= >= in"), node.Op == syntax.NOT_IN:
				through("$whole", node.OpPos, &node.X)
			default:
				through("$operand", node.OpPos, &node.X)
			}
		case *syntax.DotExpr:
			through("$operand", node.Dot, &node.X)
		case *syntax.SliceExpr:
			through("$whole", node.Lbrack, &node.X)
		case *syntax.IndexExpr:
			through("$whole", node.Lbrack, &node.Y)
		case *syntax.DictEntry:
			through("$whole", node.Colon, &node.Key)
		case *syntax.UnaryExpr:
			if node.Op == syntax.MINUS || node.Op == syntax.TILDE {
				through("$whole", node.OpPos, &node.X)
			}
		case *syntax.CallExpr:
			for _, argument := range node.Args {
				if spread, ok := argument.(*syntax.UnaryExpr); ok && (spread.Op == syntax.STAR || spread.Op == syntax.STARSTAR) {
					through("$whole", node.Lparen, &spread.X)
				}
			}
		case *syntax.AssignStmt:
			if node.Op != syntax.EQ && !readsTwice(node.LHS) {
				err = fmt.Errorf("%s: put the call or comprehension left of %s in a variable first", node.OpPos, node.Op)
			} else if node.Op != syntax.EQ {
				through("$update", node.OpPos, &node.RHS, node.LHS, &syntax.Literal{Token: syntax.INT, TokenPos: node.OpPos, Value: int64(node.Op)})
			}
		}
		return true
	})
	for _, edit := range edits {
		edit()
	}
	return err
}

// readsTwice reports whether evaluating an expression again changes nothing.
func readsTwice(target syntax.Expr) bool {
	safe := true
	syntax.Walk(target, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CallExpr, *syntax.Comprehension, *syntax.LambdaExpr:
			safe = false
		}
		return safe
	})
	return safe
}
