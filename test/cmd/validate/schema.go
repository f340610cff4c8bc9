package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// check says why a value does not fit one part of the schema.
type check func(value any) error

// schema holds the checks by method. A member that the schema does not name fails them too.
type schema struct {
	params, results, events map[string]check
	failure                 check
}

func readSchema(file string) (schema, error) {
	var whole jsonschema.Schema
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &whole)
	}
	if err != nil {
		return schema{}, fmt.Errorf("read the schema: %w", err)
	}
	defs := whole.Defs
	for _, def := range defs {
		forbidOthers(def)
	}
	part := func(ref string) check {
		resolve := sync.OnceValues(func() (*jsonschema.Resolved, error) { return (&jsonschema.Schema{Ref: ref, Defs: defs}).Resolve(nil) })
		return func(value any) error {
			resolved, err := resolve()
			if err != nil {
				return err
			}
			return resolved.Validate(value)
		}
	}
	s := schema{map[string]check{}, map[string]check{}, map[string]check{}, part("#/$defs/Error")}
	for method, op := range defs["Methods"].Properties {
		s.params[method], s.results[method] = part(op.Properties["params"].Ref), part(op.Properties["result"].Ref)
	}
	for _, event := range defs["Event"].OneOf {
		s.events[(*defs[path.Base(event.Ref)].Properties["method"].Const).(string)] = part(event.Ref)
	}
	return s, nil
}

func forbidOthers(s *jsonschema.Schema) {
	if s.Type == "object" && s.AdditionalProperties == nil {
		s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	for _, member := range s.Properties {
		forbidOthers(member)
	}
}
