package tools_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
)

const page = `<title>Guide</title><style>p{}</style><nav>menu</nav><h2>Use <code>x</code></h2>
<p>Fish &amp;
  <b>chips</b>, <a href="more">here</a>.<script>alert(1)</script><span hidden>no</span></p>
<ul><li>one<ul><li>two</ul></ul><pre>if a {
	b
}</pre><table><tr><th>k<th>v<tr><td>1<td>2</table>`

func TestWebFetch(t *testing.T) {
	t.Parallel()
	refused := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a refused server was reached") }))
	defer refused.Close()
	site := http.NewServeMux()
	for path, reply := range map[string][2]string{
		"/page": {"text/html", page}, "/latin": {"text/plain; charset=iso-8859-1", "caf\xe9"}, "/late": {"text/plain", strings.Repeat(" ", 2000) + "café"},
		"/zip": {"application/zip", "PK\x00"}, "/long": {"text/plain", strings.Repeat("line\n", 20000)}, "/huge": {"text/plain", strings.Repeat("x", 9<<20)},
	} {
		site.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", reply[0])
			_, _ = io.WriteString(w, reply[1])
		})
	}
	site.Handle("/away", http.RedirectHandler(refused.URL, http.StatusFound))
	server := httptest.NewServer(site)
	defer server.Close()

	b := newBench(t, protocol.Model{}, nil)
	b.permit = func(_ string, port int) error {
		if port != server.Listener.Addr().(*net.TCPAddr).Port {
			return errors.New("the user said no")
		}
		return nil
	}
	text := "Guide\n\n## Use `x`\n\nFish & chips, here <" + server.URL + "/more>.\n\n- one\n  - two\n\n```\nif a {\n\tb\n}\n```\n\n| k | v\n| 1 | 2"
	for path, want := range map[string]string{
		"/page": "^200 OK from .*\n\n" + regexp.QuoteMeta(text) + "$", "/latin": "café$", "/late": "café$", "/zip": "application/zip, not text",
		"/long": "the whole text is in", "/huge": "limit of 8 MiB", "/absent": "^404", "/away": "the user said no",
	} {
		b.gives("call_tool", args{"name": "web_fetch", "arguments": args{"url": server.URL + path}}, want)
	}
	b.gives("web_fetch", args{"url": "file:///notes"}, "not a URL that starts with")
	b.gives("tool_search", args{"query": "download a web page"}, "^## web_fetch")
}
