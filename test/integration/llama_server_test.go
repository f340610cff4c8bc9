//go:build integration

package integration

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	llamaKey  = "key-for-this-test"
	callToken = 13 // <jupyter_code>, which opens a call in tools.jinja
	endToken  = 2  // <|im_end|>
)

// startLlama runs llama-server on a port that the system picks, until the test ends.
func startLlama(t *testing.T) *url.URL {
	t.Helper()
	tools := os.Getenv("LINTEL_TEST_TOOLS")
	if tools == "" {
		t.Fatal("run test/integration/setup-llama.sh FOLDER, and set LINTEL_TEST_TOOLS to that folder's absolute path")
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(tools, "bin", "llama-server"),
		"--model", filepath.Join(tools, "smollm2.gguf"), "--jinja", "--chat-template-file", "testdata/tools.jinja",
		"--host", "127.0.0.1", "--port", "0", "--api-key", llamaKey,
		"--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--no-warmup")
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by then

	ready := regexp.MustCompile(`listening on http://(127\.0\.0\.1:\d+)`)
	var log strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := ready.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return &url.URL{Scheme: "http", Host: match[1]}
		}
		log.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("llama-server did not start:\n%s", &log)
	return nil
}

// exchange is a request as Lintel sent it, and what llama.cpp sent back.
type exchange struct {
	request []byte
	status  int
	stream  bytes.Buffer
}

// recorder is a proxy that keeps every exchange. A model this small cannot choose a tool or write a
// command, so the proxy narrows llama.cpp's grammar: the first reply must call exec_command with
// one command, and later ones must be a sentence. The replies are
// llama.cpp's own, byte for byte.
type recorder struct {
	*httptest.Server
	mu        sync.Mutex
	exchanges []*exchange
}

func startRecorder(t *testing.T, llama *url.URL, command string) *recorder {
	t.Helper()
	r := &recorder{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		proxy := httputil.NewSingleHostReverseProxy(llama)
		// llama.cpp may close a connection just as it is reused, and the retry would count as a request.
		proxy.Transport = &http.Transport{DisableKeepAlives: true}
		if request.Method != http.MethodPost {
			proxy.ServeHTTP(w, request)
			return
		}
		body, err := io.ReadAll(request.Body)
		if err != nil {
			t.Error(err)
			return
		}
		e := &exchange{request: body}
		r.mu.Lock()
		first := len(r.exchanges) == 0
		r.exchanges = append(r.exchanges, e)
		r.mu.Unlock()

		if body, err = constrain(request.URL.Path, body, first, command); err != nil {
			t.Error(err)
			return
		}
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		proxy.ModifyResponse = func(response *http.Response) error {
			e.status = response.StatusCode
			response.Body = struct {
				io.Reader
				io.Closer
			}{io.TeeReader(response.Body, &e.stream), response.Body}
			return nil
		}
		proxy.ServeHTTP(w, request)
	}))
	t.Cleanup(r.Close)
	return r
}

// stop waits for the exchanges to end, and returns them.
func (r *recorder) stop() []*exchange {
	r.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.exchanges)
}

func constrain(path string, body []byte, first bool, command string) ([]byte, error) {
	type object = map[string]any
	var request object
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	// Sampling is off and the reply is bounded, so that every run takes the same course.
	request["temperature"], request["max_tokens"], request["parallel_tool_calls"] = 0, 60, false
	if turns, _ := request["messages"].([]any); path == "/v1/messages" {
		// This wire carries no bias or grammar, so the reply is begun for the model.
		start := map[bool]string{true: "<jupyter_code>", false: "The answer is"}[first]
		request["messages"] = append(turns, object{"role": "assistant", "content": start})
	} else if !first {
		request["tool_choice"], request["grammar"] = "none", `root ::= [A-Z] [a-z0-9 ]{4,40} "."`
	}
	if !first {
		return json.Marshal(request)
	}
	schema := object{"type": "object", "required": []string{"cmd"}, "properties": object{"cmd": object{"type": "string", "enum": []string{command}}}}
	tool := object{"name": "exec_command", "description": "Runs a command."}
	// The grammar alone allows endless text before the call.
	request["tool_choice"], request["logit_bias"] = "required", [][]int{{callToken, 100}, {endToken, 200}}
	switch path {
	case "/v1/messages":
		tool["input_schema"], request["tool_choice"] = schema, object{"type": "any"}
	case "/v1/responses":
		tool["type"], tool["parameters"] = "function", schema
	default:
		tool["parameters"] = schema
		tool = object{"type": "function", "function": tool}
	}
	request["tools"] = []object{tool}
	return json.Marshal(request)
}
