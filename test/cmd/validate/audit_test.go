package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAudit(t *testing.T) {
	s, err := readSchema("../../../contracts/schema/protocol.json")
	if err != nil {
		t.Fatal(err)
	}
	const list, wrong = `>{"id":1,"method":"thread/list"} `, `>{"id":1,"method":"thread/list","params":{"limit":"ten"}} `
	for messages, want := range map[string]string{
		list + `<{"id":1,"result":{"data":[]}}`:                              "",
		list + `<{"id":1,"result":{"data":null}}`:                            "the result of thread/list",
		list + `<{"id":1,"error":{"message":"No.","data":{"code":"odd"}}}`:   "the error of thread/list",
		wrong + `<{"id":1,"error":{"message":"","data":{"code":"invalid"}}}`: "",
		wrong + `<{"id":1,"result":{"data":[]}}`:                             "the request thread/list",
		wrong:                                                                "a request without an answer",
		`<{"id":1,"result":{}}`:                                              "the request ",
		`<{"method":"warning","params":{"threadId":"T","message":"Hm."}}`:    "",
		`<{"method":"warning","params":{"threadId":"T","message":"","x":1}}`: "the event warning",
		`<{"method":"omen","params":{}}`:                                     "the event omen",
	} {
		var trace []byte
		for message := range strings.FieldsSeq(messages) {
			from := map[byte]string{'>': "client", '<': "server"}[message[0]]
			trace = fmt.Appendf(trace, `{"connection":1,"dialect":"lintel","from":%q,"message":%s}`+"\n", from, message[1:])
		}
		a := newAudit(s)
		if err := a.folder(fstest.MapFS{"1.jsonl": {Data: append(trace, `{"connection":1,"torn`...)}}); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(slices.Sorted(maps.Keys(a.faults)), ", "); got != want {
			t.Errorf("%s: the faults are %q, want %q", messages, got, want)
		}
		if err := a.verdict(); err == nil || !strings.Contains(err.Error(), "turn/start") {
			t.Errorf("%s: an operation that was never used gives %v", messages, err)
		}
	}
}
