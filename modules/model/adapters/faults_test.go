package adapters_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

func then(first, second http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { first(w, r); second(w, r) }
}

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
func drop(http.ResponseWriter, *http.Request)      { panic(http.ErrAbortHandler) }

// firstRetry interrupts the request as soon as a retry is announced.
func firstRetry(t *testing.T, p model.Provider) protocol.Retrying {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var retry protocol.Retrying
	reply, err := open(t, "a/m", p).Stream(ctx, ask(), func(progress model.Progress) {
		if progress.Retry != nil {
			retry = *progress.Retry
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %+v and %v, want an interrupted retry", reply.Message, err)
	}
	return retry
}

func TestPassingFaults(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"a/m: Overloaded":             respond(200, partial+`data: {"error":{"message":"Overloaded"}}`+"\n\ndata: [DONE]\n\n"),
		"a/m: engine died":            respond(200, `data: {"object":"error","message":"engine died","code":500}`+"\n\n"),
		"a/m: not JSON":               respond(200, partial+"data: not JSON\n\n"+fine),
		"HTTP 503: Try later":         respond(503, `[{"error":{"code":503,"message":"Try later"}}]`),
		"HTTP 502: Bad gateway nginx": respond(502, "<html><head><title>502</title></head>\n<h1>Bad gateway</h1>nginx</html>"),
		"HTTP 500: [hidden] [2J":      respond(500, `{"error":"sk-test\/0123456789\n\u001b[2J"}`),
		"end: EOF":                    respond(200, partial),
		"end: unexpected EOF":         then(respond(200, partial), drop),
		"cannot reach":                drop,
		"without a reply":             respond(200, "data: [DONE]\n\n"),
		"broke off":                   respond(200, strings.Replace(fine, "stop", "error", 1)),
		"call without a name":         respond(200, `data: {"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"{}"}}]}}]}`+"\n\n"+fine),
	} {
		t.Run(want, func(t *testing.T) {
			retry := firstRetry(t, model.Provider{BaseURL: serve(t, handler).url, APIKey: key})
			if !strings.Contains(retry.Error.Message, want) || retry.Attempt != 1 {
				t.Errorf("got %+v", retry)
			}
		})
	}
}

func TestPassingFaultsOfTheOtherWires(t *testing.T) {
	for _, c := range []struct{ wire, event, want string }{
		{"responses", `{"type":"response.failed","response":{"error":{"code":"server_error","message":"Sorry"}}}`, "Sorry"},
		{"responses", `{"type":"error","code":"rate_limit_exceeded","message":"Slow down"}`, "Slow down"},
		{"responses", `{"type":"response.output_text.delta","delta":"a"}`, "before the reply's end"},
		{"responses", `[DONE]`, "without a reply"},
		{"messages", `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, "Overloaded"},
		{"messages", `{"type":"content_block_start","content_block":{"type":"text","text":"a"}}`, "before the reply's end"},
		{"messages", `{"type":"message_stop"}`, "without a reply"},
		{"messages", `<html>Bad gateway</html>`, "Bad gateway"},
	} {
		p := serve(t, respond(200, "data: "+c.event+"\n\n"))
		if retry := firstRetry(t, model.Provider{BaseURL: p.url, Wire: c.wire}); !strings.Contains(retry.Error.Message, c.want) {
			t.Errorf("%s: got %+v", c.event, retry)
		}
	}
}

func TestSilence(t *testing.T) {
	for _, handler := range []http.HandlerFunc{stall, then(respond(200, partial), stall)} {
		retry := firstRetry(t, model.Provider{BaseURL: serve(t, handler).url, IdleTimeoutMs: 20})
		if !strings.Contains(retry.Error.Message, "sent nothing for 20ms") {
			t.Errorf("got %+v", retry)
		}
	}
}

func TestRetryDropsPartialOutput(t *testing.T) {
	p := serve(t, respond(200, partial))
	var shown string
	reply, err := open(t, "a/m", model.Provider{BaseURL: p.url}).Stream(t.Context(), ask(), func(progress model.Progress) {
		if shown += progress.Text; progress.Retry != nil {
			shown += "|"
		}
	})
	if _, bodies := p.seen(); err != nil || reply.Message.Text != "fine" || shown != "partial|fine" || bodies[0] != bodies[1] {
		t.Errorf("showed %q and returned %+v, %v for %q", shown, reply.Message, err, bodies)
	}
}

func TestRetryAfter(t *testing.T) {
	for _, c := range []struct {
		header, value string
		least, most   int64
	}{
		{"Retry-After", "20", 20000, 20000},
		{"Retry-After", "1.5", 1500, 1500},
		{"Retry-After-Ms", "1234", 1234, 1234},
		{"Retry-After", time.Now().Add(2 * time.Minute).UTC().Format(http.TimeFormat), 60000, 120000},
		{"Retry-After", "soon", 250, 320},
	} {
		p := serve(t, respond(429, `{"error":{"message":"Too many tokens a minute; reduce the context length"}}`, c.header, c.value))
		if wait := firstRetry(t, model.Provider{BaseURL: p.url}).WaitMs; wait < c.least || wait > c.most {
			t.Errorf("%s: %s: waits %d ms", c.header, c.value, wait)
		}
	}
}

func TestFinalFaults(t *testing.T) {
	const overflow = "does not fit"
	for _, c := range []struct {
		handler http.HandlerFunc
		want    string
	}{
		{respond(401, `{"error":{"message":"Incorrect API key provided: `+key+`"}}`), "check providers.a.api_key: HTTP 401: Incorrect API key provided: [hidden]"},
		{respond(400, strings.Repeat("x", 580)+key+strings.Repeat("x", 9000)), "x[hidden]x"},
		{respond(429, `{"error":{"message":"See your plan.","code":"insufficient_quota"}}`), "is spent"},
		{respond(429, `{"error":{"code":"1113","message":"余额不足"}}`), "is spent: HTTP 429: 余额不足"},
		{respond(402, ""), "is spent"},
		{respond(429, "", "Retry-After", "7200"), "try again in 2h"},
		{respond(404, "no such page"), "check base_url"},
		{respond(307, "", "Location", "/elsewhere"), "check base_url"},
		{respond(200, partial+`data: {"error":{"code":400,"message":"Bad tool"}}`+"\n\n"), "Bad tool"},
		{respond(200, strings.Replace(fine, "stop", "content_filter", 1)), "content filter"},
		{respond(200, "<html>Sign in</html>", "Content-Type", "text/html"), "check base_url"},
		{respond(400, `{"error":{"message":"Too much.","code":"context_length_exceeded"}}`), overflow},
		{respond(400, `{"object":"error","message":"This model's maximum context length is 4096 tokens."}`), overflow},
		{respond(500, `{"error":{"message":"the request exceeds the available context size"}}`), overflow},
		{respond(400, `{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}`), overflow},
		{respond(400, `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`), overflow},
		{respond(400, `{"error":{"code":"1261","message":"Prompt 超长"}}`), overflow},
		{respond(200, `{"error":"Context length exceeded"}`, "Content-Type", "application/json"), overflow},
		{respond(413, ""), overflow},
	} {
		p := serve(t, c.handler)
		_, err := open(t, "a/m", model.Provider{BaseURL: p.url, APIKey: key}).Stream(t.Context(), ask(), func(model.Progress) {})
		requests, _ := p.seen()
		failure, ok := errors.AsType[*protocol.Error](err)
		if !ok || failure.Code != protocol.CodeFailed || !strings.Contains(failure.Message, c.want) || len(failure.Message) > 800 ||
			len(requests) != 1 || errors.Is(err, model.ErrOverflow) != (c.want == overflow) {
			t.Errorf("want %q at once; got %v after %d requests", c.want, err, len(requests))
		}
	}
}

func TestAnEndedLlamaServerSaysHowToStartAnother(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	llm, err := directory(t, model.Settings{Providers: map[string]model.Provider{"llamacpp": {BaseURL: gone.URL}}}).Open(t.Context(), "llamacpp/m")
	if err != nil {
		t.Fatal(err)
	}
	defer llm.Close()
	if _, err = llm.Stream(t.Context(), ask(), func(model.Progress) {}); err == nil || !strings.Contains(err.Error(), "lintel models start") {
		t.Errorf("got %v", err)
	}
}

func TestNoServerFailsAtOnceAndHidesTheURLsSecrets(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	address := strings.Replace(gone.URL, "//", "//me:secret@", 1) + "/v1?sig=secret"
	_, err := open(t, "a/m", model.Provider{BaseURL: address}).Stream(t.Context(), ask(), func(model.Progress) { t.Error("retried") })
	if err == nil || !strings.Contains(err.Error(), "cannot reach "+gone.URL+"/v1/chat/completions") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestInterruptWhileStreaming(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := open(t, "a/m", model.Provider{BaseURL: serve(t, then(respond(200, partial), stall)).url})
	if _, err := m.Stream(ctx, ask(), func(model.Progress) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
