package adapters_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/sandbox/adapters"
)

func TestAudited(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s!", body)
			return
		}
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n")
		line, _ := buffered.ReadString('\n')
		fmt.Fprint(conn, line, line)
	}))
	defer server.Close()
	home := t.TempDir()
	file := filepath.Join(home, "audit.jsonl")
	if err := os.WriteFile(file, []byte("\n"+`{"time":"2026-`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, body := range []io.Reader{strings.NewReader("sized"), io.MultiReader(strings.NewReader("streamed")), nil} {
		request, _ := http.NewRequest(http.MethodPost, strings.Replace(server.URL, "//", "//me:hush@", 1)+"/hush?key=hush", body)
		if body == nil {
			request.Header = http.Header{"Upgrade": {"websocket"}, "Connection": {"Upgrade"}}
		}
		response, err := adapters.Audited(home, "model\x1b[2J", server.Client().Transport).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		if body == nil {
			fmt.Fprintln(response.Body.(io.Writer), "hi")
		}
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
		response.Body.Close()
	}

	var lines, table, warnings strings.Builder
	if adapters.PrintAudit(&lines, &warnings, home, true) != nil || adapters.PrintAudit(&table, io.Discard, home, false) != nil {
		t.Fatal("the record cannot be printed")
	}
	var got string
	for line := range strings.Lines(lines.String()) {
		var d adapters.Departure
		if err := json.Unmarshal([]byte(line), &d); err != nil || d.Host != server.Listener.Addr().String() {
			t.Errorf("%s: %v", line, err)
		}
		got += fmt.Sprintf("%d/%d ", d.Sent, d.Received)
	}
	raw, _ := os.ReadFile(file)
	if got != "5/6 8/9 3/6 " || strings.Contains(string(raw), "hush") || strings.Contains(table.String(), "\x1b") || !strings.Contains(warnings.String(), "1 damaged") {
		t.Errorf("bytes %q, warnings %q, table %q, file %s", got, &warnings, &table, raw)
	}
}
