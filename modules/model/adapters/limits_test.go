package adapters_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	model "github.com/lintel/lintel/modules/model/contract"
)

func TestEndlessStreamsAreRefused(t *testing.T) {
	much := strings.Repeat("x", 1<<20)
	for _, c := range []struct{ wire, event, want string }{
		{"chat", much + "%d", "an event of the stream is larger than 16 MiB"},
		{"chat", `data: {"choices":[{"delta":{"tool_calls":[{"index":%d,"function":{"name":"a"}}]}}]}` + "\n\n", "10000 parts"},
		{"responses", `data: {"type":"response.output_text.delta","delta":"%d` + much + "\"}\n\n", "more than 32 MiB"},
		{"messages", `data: {"type":"content_block_start","index":%d,"content_block":{"type":"text"}}` + "\n\n", "10000 parts"},
	} {
		p := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for n := 0; ; n++ {
				if _, err := fmt.Fprintf(w, c.event, n); err != nil {
					return
				}
			}
		})
		_, err := open(t, "a/m", model.Provider{BaseURL: p.url, Wire: c.wire}).Stream(t.Context(), ask(), func(model.Progress) {})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.wire, err, c.want)
		}
	}
}
