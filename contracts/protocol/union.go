package protocol

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// nameOf finds the name under which a union's table lists the type of body.
func nameOf[B any](table map[string]B, body B) string {
	want := reflect.TypeOf(body)
	for name, member := range table {
		if reflect.TypeOf(member) == want {
			return name
		}
	}
	panic(fmt.Sprintf("protocol: %T is in no table of types", body))
}

func decodeNamed[B any](table map[string]B, name string, data []byte) (B, error) {
	member, ok := table[name]
	if !ok {
		return member, fmt.Errorf("unknown type %q", name)
	}
	body := reflect.New(reflect.TypeOf(member))
	err := json.Unmarshal(data, body.Interface())
	return body.Elem().Interface().(B), err
}

// joinObjects encodes two structs as one object. The head has at least one member.
func joinObjects(head, body any) ([]byte, error) {
	first, err := json.Marshal(head)
	if err != nil {
		return nil, err
	}
	second, err := json.Marshal(body)
	if err != nil || len(second) == len("{}") {
		return first, err
	}
	first[len(first)-1] = ','
	return append(first, second[1:]...), nil
}
