package adapters_test

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

const (
	system = `{"role":"system","content":"s"}`
	user   = `{"role":"user","content":"u"}`
	said   = `{"role":"assistant","content":"a"}`
	call   = `{"role":"assistant","content":null,"tool_calls":[{"id":"x","type":"function","function":{"name":"f","arguments":"{}"}}]}`
	result = `{"role":"tool","tool_call_id":"x","content":"r"}`
)

const (
	text   = `{"type":"text","text":"t"}`
	marked = `{"type":"text","text":"t","cache_control":{"type":"ephemeral"}}`
)

func input(items ...string) string {
	return `{"model":"m","stream":true,"store":false,"input":[` + strings.Join(items, ",") + `]}`
}

// blocks takes the content of the user's and the assistant's messages in turn.
func blocks(contents ...string) string {
	for i, content := range contents {
		contents[i] = `{"role":"` + []string{"user", "assistant"}[i%2] + `","content":[` + content + `]}`
	}
	return `{"max_tokens":9,` + request(contents...)[1:]
}

func request(messages ...string) string {
	return `{"model":"m","stream":true,"messages":[` + strings.Join(messages, ",") + `]}`
}

func withTools(tools string) string { return `{"tools":` + tools + "," + request(user)[1:] }

func start(t *testing.T, replies ...scripted.Reply) scripted.Server {
	t.Helper()
	server, err := adapters.Start(replies...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	return server
}

// post returns the status, or 0 if the connection broke.
func post(server scripted.Server, thread, body string) (int, string) {
	path := "/chat/completions"
	if strings.Contains(body, `"store"`) {
		path = "/responses"
	} else if strings.Contains(body, `"max_tokens"`) {
		path = "/messages"
	}
	req, _ := http.NewRequest(http.MethodPost, server.URL()+path, strings.NewReader(body))
	req.Header.Set("Anthropic-Version", "2023-06-01")
	req.Header.Set("Session-Id", thread)
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, string(data)
	}
	return response.StatusCode, string(data)
}

func TestRulesOfForm(t *testing.T) {
	for want, bodies := range map[string][]string{
		"only the first may be a system": {request(system, user, system, user)},
		`2: call "x" has no result`:      {request(user, call, user)},
		`1: call "x" has no result`:      {request(user, call)},
		`message 3: no call "x" waits`:   {request(user, call, result, result)},
		"an id of its own":               {request(user, call, result, call, result)},
		"not a JSON object":              {request(user, strings.Replace(call, "{}", "{", 1), result)},
		"is empty":                       {request(`{"role":"user","content":""}`)},
		"has the role":                   {request(`{"role":"notice","content":"n"}`)},
		"nothing to answer":              {request(user, said)},
		"not UTF-8":                      {request(`{"role":"user","content":"` + "\xff" + `"}`)},
		"a request needs":                {`{}`},
		"must be a function":             {withTools(`[{"type":"function","function":{"name":"a b"}}]`)},
		"at least one tool":              {withTools(`[]`)},
		"the tools differ":               {request(user), withTools(`[{"type":"function","function":{"name":"f"}}]`)},
		"message 0 was":                  {request(user), request(system, user)},
		"message 1 is gone":              {request(user, user), request(user)},
		"the script has ended":           {request(user), request(user)},

		"lacks the item that followed":   {input(user, `{"type":"reasoning","encrypted_content":"sealed:1"}`, user)},
		"without its encrypted":          {input(user, `{"type":"reasoning"}`, said, user)},
		"but answers a custom_tool_call": {input(user, `{"type":"custom_tool_call","name":"f","call_id":"x"}`, `{"type":"function_call_output","call_id":"x"}`)},
		"previous_response_not_found":    {`{"store":false,"previous_response_id":"resp_1"}`},
		"the system prompt differs":      {input(user), `{"instructions":"s",` + input(user)[1:]},

		"not what was signed":     {blocks(text, `{"type":"thinking","thinking":"t","signature":"s"},`+text, text)},
		"more than 4 cache marks": {blocks(strings.Repeat(marked+",", 4) + marked)},
		"the cache would miss":    {blocks(marked), blocks(text, strings.Repeat(text+",", 20)+text, marked)},
		`call "y" has no result`:  {blocks(text, `{"type":"tool_use","id":"y","name":"f","input":{}}`, text+`,{"type":"tool_result","tool_use_id":"y"}`)},
		"no oneOf":                {`{"tools":[{"name":"f","input_schema":{"type":"object","oneOf":[]}}],` + blocks(text)[1:]},
	} {
		server := start(t, scripted.Reply{Text: "a"})
		var status int
		for _, body := range bodies {
			status, _ = post(server, "", body)
		}
		if err := server.Close(); status != http.StatusBadRequest || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got HTTP %d and %v, want %s", status, err, want)
		}
	}
}

func TestThreadsGrowApart(t *testing.T) {
	server := start(t, scripted.Reply{Calls: []scripted.Call{{Name: "f", Arguments: json.RawMessage(`{"a":1}`)}}}, scripted.Reply{Text: "é世界"}, scripted.Reply{})
	_, calls := post(server, "one", request(system, user))
	_, text := post(server, "two", request(user))
	post(server, "one", request(system, user, call, result, user))
	if err := server.Close(); err != nil {
		t.Error(err)
	}
	if strings.Count(calls, `"arguments"`) != 4 || !strings.Contains(calls, `"finish_reason":"tool_calls"`) || !strings.Contains(text, `"content":"界"`) {
		t.Errorf("streamed:\n%s%s", calls, text)
	}
	if got := server.Requests()[2].New; !slices.Equal(got, []string{"r", "u"}) {
		t.Errorf("new: %q", got)
	}
}

func TestFaultsAndGates(t *testing.T) {
	arrived, gate := make(chan struct{}), make(chan struct{})
	server := start(t,
		scripted.Reply{Status: 429, Body: "slow down"},
		scripted.Reply{Text: "abc", Break: scripted.Drop},
		scripted.Reply{Text: "abc", Break: scripted.Stall, Arrived: arrived, Gate: gate},
		scripted.Reply{},
	)
	if status, body := post(server, "", request(user)); status != 429 || body != "slow down" {
		t.Errorf("got %d %s", status, body)
	}
	if status, body := post(server, "", request(user)); status != 0 || !strings.Contains(body, `"content":"c"`) || strings.Contains(body, "stop") {
		t.Errorf("a dropped stream gave %d %s", status, body)
	}
	stalled := make(chan int)
	go func() {
		status, _ := post(server, "", request(user))
		stalled <- status
	}()
	<-arrived
	gate <- struct{}{}
	if err := server.Close(); err == nil || err.Error() != "only 3 of 4 replies were asked for" {
		t.Errorf("Close: %v", err)
	}
	if status := <-stalled; status != 0 {
		t.Errorf("a stalled stream ended with %d", status)
	}
}

func TestAnswerByFunctionInAWindow(t *testing.T) {
	server, err := adapters.Serve(scripted.Script{Window: 30, Forget: true, Answer: func(req scripted.Request) scripted.Reply {
		return scripted.Reply{Text: req.Thread + "1234567", Deltas: 7, Rewrite: req.Rewrote}
	}})
	if err != nil {
		t.Fatal(err)
	}
	if _, body := post(server, "t", request(system, user)); strings.Count(body, `"content"`) != 1+7 {
		t.Errorf("streamed %s", body)
	}
	if status, body := post(server, "t", request(system, user, said, user)); status != 400 || !strings.Contains(body, "context_length_exceeded") {
		t.Errorf("past the window: %d %s", status, body)
	}
	if status, body := post(server, "t", request(user)); status != 200 {
		t.Errorf("a rewrite gave %d %s", status, body)
	}
	if err := server.Close(); err != nil || len(server.Requests()) != 0 {
		t.Errorf("Close gave %v, with %d requests kept", err, len(server.Requests()))
	}
}
