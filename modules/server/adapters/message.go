package adapters

import (
	"encoding/json"
	"errors"
	"reflect"

	"github.com/lintel/lintel/contracts/protocol"
)

// The codes of JSON-RPC errors. Codex's clients take -32001 as a reason to try again.
const (
	codeParse    = -32700
	codeRequest  = -32600
	codeMethod   = -32601
	codeParams   = -32602
	codeInternal = -32603
	codeNotFound = -32004
	codeConflict = -32009
)

// incoming is a client's request, notification or answer.
type incoming struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   json.RawMessage `json:"error"`
}

type response struct {
	ID     json.RawMessage `json:"id"`
	Result any             `json:"result,omitempty"`
	Error  *fault          `json:"error,omitempty"`
}

// fault is an error in the form of JSON-RPC.
type fault struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    struct {
		Code protocol.Code `json:"code"`
	} `json:"data"`
}

func (f *fault) Error() string { return f.Message }

func newFault(code int, kind protocol.Code, message string) *fault {
	f := &fault{Code: code, Message: message}
	f.Data.Code = kind
	return f
}

func respond(id json.RawMessage, result any, err error) response {
	if err == nil {
		return response{ID: id, Result: result}
	}
	if f, ok := errors.AsType[*fault](err); ok {
		return response{ID: id, Error: f}
	}
	f := newFault(codeInternal, protocol.CodeFailed, err.Error())
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		switch f.Data.Code = refusal.Code; refusal.Code {
		case protocol.CodeInvalid:
			f.Code = codeParams
		case protocol.CodeNotFound:
			f.Code = codeNotFound
		case protocol.CodeConflict:
			f.Code = codeConflict
		case protocol.CodeFailed:
		}
	}
	return response{ID: id, Error: f}
}

func parse(data []byte) (m incoming, err error) {
	err = json.Unmarshal(data, &m)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return m, newFault(codeParse, protocol.CodeInvalid, "the message is not JSON: "+syntax.Error())
	}
	if len(m.ID) > 0 && m.ID[0] != '"' && m.ID[0] != '-' && (m.ID[0] < '0' || m.ID[0] > '9') {
		return incoming{}, newFault(codeRequest, protocol.CodeInvalid, "an id must be a number or a string")
	}
	if err != nil || m.Method == "" && m.Result == nil && m.Error == nil {
		return m, newFault(codeRequest, protocol.CodeInvalid, "a message must be one object with a method")
	}
	return m, nil
}

// decode gives the parameters of a request in their operation's type.
func decode(method string, params json.RawMessage) (any, error) {
	signature, ok := protocol.Operations[method]
	if !ok {
		return nil, newFault(codeMethod, protocol.CodeNotFound, "there is no method "+method)
	}
	value := reflect.New(signature.Params)
	if params != nil {
		if err := json.Unmarshal(params, value.Interface()); err != nil {
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
				return nil, protocol.Errorf(protocol.CodeInvalid, "%s: %s cannot be of type %s", method, wrong.Field, wrong.Value)
			}
			return nil, protocol.Errorf(protocol.CodeInvalid, "%s: %v", method, err)
		}
	}
	return value.Elem().Interface(), nil
}

// withLists gives a result an empty list wherever it has none, since null is not a list.
func withLists(result any) any {
	value := reflect.ValueOf(result).Elem()
	if value.Kind() != reflect.Struct {
		return result
	}
	filled := reflect.New(value.Type())
	filled.Elem().Set(value)
	for _, field := range filled.Elem().Fields() {
		if field.Kind() == reflect.Slice && field.IsNil() && field.CanSet() && field.Type() != reflect.TypeFor[protocol.JSON]() {
			field.Set(reflect.MakeSlice(field.Type(), 0, 0))
		}
	}
	return filled.Interface()
}
