// Package protocol is the one vocabulary of Lintel: the operations that a client submits, the
// events that it gets back, and the threads, turns and items that both speak of. Names and JSON
// shapes are those of Codex's app-server wherever it has one.
package protocol

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
)

// Client is a connection to the engine. Front ends use it in the same way in-process and over a socket.
type Client interface {
	// Submit performs the named operation; result points to the operation's result type. Use Call.
	Submit(ctx context.Context, method string, params, result any) error
	// Next waits for the next event of the threads that this client started or resumed.
	Next(ctx context.Context) (Event, error)
	// Close leaves those threads. An approval that no remaining client can give is declined.
	Close() error
}

// Op names an operation that takes P and gives R.
type Op[P, R any] struct{ Method string }

// Signature holds the types of an operation.
type Signature struct{ Params, Result reflect.Type }

// Operations is the table of every operation, by method.
var Operations = map[string]Signature{}

func op[P, R any](method string) Op[P, R] {
	Operations[method] = Signature{reflect.TypeFor[P](), reflect.TypeFor[R]()}
	return Op[P, R]{method}
}

// ThreadOf gives the id of the thread that an operation's parameters name, if they name one.
func ThreadOf(params any) string {
	if value := reflect.ValueOf(params); value.Kind() == reflect.Struct {
		if field := value.FieldByName("ThreadID"); field.Kind() == reflect.String {
			return field.String()
		}
	}
	return ""
}

// Handler performs one operation. Make it with Handle.
type Handler struct {
	Method  string
	Perform func(ctx context.Context, params, result any) error
}

// Handle makes perform the handler of op.
func Handle[P, R any](op Op[P, R], perform func(context.Context, P) (R, error)) Handler {
	return Handler{op.Method, func(ctx context.Context, params, result any) (err error) {
		in, okIn := params.(P)
		out, okOut := result.(*R)
		if !okIn || !okOut {
			return Errorf(CodeInvalid, "%s takes %T and gives %T", op.Method, in, out)
		}
		*out, err = perform(ctx, in)
		return err
	}}
}

// JSON is any JSON value.
type JSON = json.RawMessage

// Call performs op and waits for its result. A refusal is an *Error.
func Call[P, R any](ctx context.Context, c Client, op Op[P, R], params P) (R, error) {
	var result R
	err := c.Submit(ctx, op.Method, params, &result)
	return result, err
}

// Code is the kind of an Error. Branch on it, never on the message.
type Code string

// The kinds of Error.
const (
	CodeInvalid  Code = "invalid"  // wrong use or bad settings
	CodeNotFound Code = "notFound" // no such thread, turn, approval or method
	CodeConflict Code = "conflict" // right in form, but not in the present state
	CodeFailed   Code = "failed"   // the machine or a provider failed
)

func (c Code) Error() string { return string(c) }

// Error is a refused operation or the cause of a failed turn.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Is lets errors.Is match a Code.
func (e *Error) Is(target error) bool { return target == e.Code }

// Errorf makes an *Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}
