package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
)

type object = map[string]any

// line is one of a trace.
type line struct {
	Connection    int
	Dialect, From string
	Message       any
}

// audit is what has been found in the traces so far.
type audit struct {
	schema
	files, messages, refused int
	seen                     map[string]bool  // the operations that succeeded, and the events
	faults                   map[string]error // the first of each kind

	waiting map[string]object // the present file's requests without an answer, by connection and id
}

func newAudit(s schema) *audit {
	return &audit{schema: s, seen: map[string]bool{}, faults: map[string]error{}}
}

func (a *audit) folder(traces fs.FS) error {
	names, err := fs.Glob(traces, "*.jsonl")
	for _, name := range names {
		file, err := traces.Open(name)
		if err == nil {
			err = errors.Join(a.file(bufio.NewReader(file)), file.Close())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return err
}

func (a *audit) file(in *bufio.Reader) error {
	a.files, a.waiting = a.files+1, map[string]object{}
	for {
		data, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // a kill may have torn the last line
			break
		}
		var l line
		if err = errors.Join(err, json.Unmarshal(data, &l)); err != nil {
			return err
		}
		if l.Dialect == "lintel" {
			a.messages++
			a.take(l)
		}
	}
	for _, request := range a.waiting {
		a.note("a request without an answer", request, a.request(request))
	}
	return nil
}

func (a *audit) take(l line) {
	m, _ := l.Message.(object)
	method, _ := m["method"].(string)
	key := fmt.Sprintf("%d %#v", l.Connection, m["id"])
	switch id := m["id"]; {
	case l.From == "client":
		// Without a usable id, it is a notification, which is ignored, or is refused under the id null.
		switch id.(type) {
		case string, float64:
			a.waiting[key] = m
		}
	case a.events[method] != nil:
		delete(m, "jsonrpc")
		a.note("the event "+method, m, a.events[method](m))
		a.seen[method] = true
	case method != "":
		a.note("the event "+method, m, errors.New("the schema has no such event"))
	default:
		a.answer(a.waiting[key], m)
		delete(a.waiting, key)
	}
}

func (a *audit) answer(request, m object) {
	method, _ := request["method"].(string)
	wrong := a.request(request)
	if failure, failed := m["error"].(object); failed {
		data, _ := failure["data"].(object)
		a.note("the error of "+method, m, a.failure(object{"code": data["code"], "message": failure["message"]}))
		// Tests send wrong requests on purpose. Those must be refused.
		if wrong != nil && (data["code"] == "invalid" || data["code"] == "notFound") {
			a.refused++
			return
		}
	} else if result := a.results[method]; result != nil {
		a.note("the result of "+method, m, result(m["result"]))
		a.seen[method] = true
	}
	a.note("the request "+method, request, wrong)
}

func (a *audit) request(m object) error {
	method, _ := m["method"].(string)
	switch params := a.params[method]; {
	case params == nil:
		return errors.New("the schema has no such operation")
	case m["params"] == nil:
		return params(object{})
	default:
		return params(m["params"])
	}
}

func (a *audit) note(what string, message object, err error) {
	if err != nil && a.faults[what] == nil {
		text, _ := json.Marshal(message) // it was read from JSON
		a.faults[what] = fmt.Errorf("%s is invalid: %.1000s\n\t%.1000s", what, err.Error(), text)
	}
}

func (a *audit) verdict() error {
	var errs []error
	for _, what := range slices.Sorted(maps.Keys(a.faults)) {
		errs = append(errs, a.faults[what])
	}
	all := slices.Concat(slices.Sorted(maps.Keys(a.results)), slices.Sorted(maps.Keys(a.events)))
	if missing := slices.DeleteFunc(all, func(method string) bool { return a.seen[method] }); len(missing) > 0 {
		errs = append(errs, fmt.Errorf("no test has used %v", missing))
	}
	return errors.Join(errs...)
}
