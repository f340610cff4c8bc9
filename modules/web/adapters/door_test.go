package adapters_test

import (
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/lintel/lintel/contracts/protocol"
	doors "github.com/lintel/lintel/modules/web/adapters"
	web "github.com/lintel/lintel/modules/web/contract"
)

// engine holds a socket open until its request ends.
var engine = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if socket, err := websocket.Accept(w, r, nil); err == nil {
		<-r.Context().Done()
		_ = socket.CloseNow()
	}
})

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type opened struct {
	*doors.Door
	link          *url.URL
	secret, notes string
}

func open(t *testing.T, options web.Options, home string) opened {
	t.Helper()
	door, err := doors.Open(options, home, engine)
	must(t, err)
	t.Cleanup(func() { _ = door.Close() })
	var out, notes strings.Builder
	door.Announce(&out, &notes)
	link, err := url.Parse(strings.TrimSpace(out.String()))
	must(t, err)
	return opened{door, link, link.Query().Get("token"), notes.String()}
}

type answer struct {
	status int
	header http.Header
	tls    *tls.ConnectionState
	body   string
}

// ask sends a request such as "GET /", with headers as names and values in turn.
func (o opened) ask(t *testing.T, request string, headers ...string) answer {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(t.Context(), method, o.link.Scheme+"://"+o.link.Host+path, nil)
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := (&http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}).RoundTrip(r)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return answer{response.StatusCode, response.Header, response.TLS, string(body)}
}

func TestWhoGetsIn(t *testing.T) {
	o := open(t, web.Options{}, t.TempDir())
	if o.link.Scheme != "http" || o.link.Hostname() != "127.0.0.1" || len(o.secret) < 26 {
		t.Fatal("the link is", o.link)
	}
	const through = http.StatusUpgradeRequired // the engine's answer to a plain request
	bearer := "Bearer " + o.secret
	for _, c := range []struct {
		want    int
		request string
		headers []string
	}{
		{through, "GET /rpc", []string{"Authorization", bearer}},
		{through, "GET /rpc", []string{"Sec-WebSocket-Protocol", "lintel, token." + o.secret, "Origin", "http://" + o.link.Host}},
		{through, "GET /rpc", []string{"Authorization", bearer, "Host", "localhost:9", "Origin", "http://localhost:9"}},
		{401, "GET /rpc", nil},
		{401, "GET /rpc?token=" + o.secret, nil},
		{401, "GET /rpc", []string{"Authorization", bearer + "x"}},
		{401, "GET /rpc", []string{"Sec-WebSocket-Protocol", "lintel, token."}},
		{401, "POST /session", nil},
		{200, "POST /session", []string{"Authorization", bearer}},
		{403, "GET /rpc", []string{"Authorization", bearer, "Origin", "http://127.0.0.1:9"}},
		{403, "GET /rpc", []string{"Authorization", bearer, "Origin", "null"}},
		{403, "POST /session", []string{"Authorization", bearer, "Origin", "https://" + o.link.Host}},
		{403, "GET /rpc", []string{"Authorization", bearer, "Host", "rebound.invalid", "Origin", "http://rebound.invalid"}},
		{403, "GET /", []string{"Host", "localhost.invalid"}},
		{404, "GET /door.go", nil},
	} {
		got := o.ask(t, c.request, c.headers...)
		if got.status != c.want || got.header.Get("Set-Cookie") != "" || c.want != 200 && strings.Contains(got.body, o.secret) {
			t.Errorf("%s %q: got %+v, want %d", c.request, c.headers, got, c.want)
		}
	}
}

func TestPageIsSmallAndConfined(t *testing.T) {
	o, size := open(t, web.Options{}, t.TempDir()), 0
	for path, kind := range map[string]string{
		"/": "text/html", "/app.js": "text/javascript", "/app.css": "text/css", "/worker.js": "text/javascript",
		"/app.webmanifest": "application/manifest+json", "/icon-192.png": "image/png", "/icon-512.png": "image/png",
	} {
		got := o.ask(t, "GET "+path, "Accept-Encoding", "gzip")
		policy := got.header.Get("Content-Security-Policy")
		if !strings.HasPrefix(got.header.Get("Content-Type"), kind) || !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: %d %v", path, got.status, got.header)
		}
		size += len(got.body)
	}
	if size > 150_000 {
		t.Errorf("the page weighs %d bytes", size)
	}
}

func TestKeepsItsPortAndNotItsSecret(t *testing.T) {
	home := t.TempDir()
	first, beside := open(t, web.Options{}, home), open(t, web.Options{}, home)
	first.ask(t, "GET /")
	must(t, first.Close())
	again := open(t, web.Options{}, home)
	if again.link.Host != first.link.Host || beside.link.Host == first.link.Host || again.ask(t, "POST /session", "Authorization", "Bearer "+first.secret).status != 401 {
		t.Error(first.link, beside.link, again.link)
	}
}

func TestSharerOpensOnceAndHangsUp(t *testing.T) {
	sharer := doors.NewSharer(web.Options{}, func() (string, http.Handler) { return t.TempDir(), engine })
	one, _, local, err := sharer.Share(t.Context(), "one", "")
	must(t, err)
	two, _, _, err := sharer.Share(t.Context(), "two", "")
	if must(t, err); strings.TrimSuffix(one, "#one") != strings.TrimSuffix(two, "#two") || !local {
		t.Error(one, two)
	}
	link, err := url.Parse(one)
	must(t, err)
	socket, _, err := websocket.Dial(t.Context(), "ws://"+link.Host+"/rpc", &websocket.DialOptions{Subprotocols: []string{"lintel", "token." + link.Query().Get("token")}}) //nolint:bodyclose // the socket owns it
	must(t, err)
	must(t, sharer.Close())
	if _, _, err := socket.Read(t.Context()); err == nil || socket.Subprotocol() != "lintel" {
		t.Error(err, socket.Subprotocol())
	}
}

func TestSharerMoves(t *testing.T) {
	home := t.TempDir()
	sharer := doors.NewSharer(web.Options{}, func() (string, http.Handler) { return home, engine })
	share := func(where string) opened {
		shared, _, _, err := sharer.Share(t.Context(), "T", where)
		must(t, err)
		link, err := url.Parse(shared)
		must(t, err)
		return opened{link: link, secret: link.Query().Get("token")}
	}
	first := share("")
	if _, _, _, err := sharer.Share(t.Context(), "T", "8443"); err == nil || share("").secret != first.secret {
		t.Error("a slip ended the link, or was taken:", err)
	}
	moved := share("127.0.0.1")
	if moved.link.Host != first.link.Host || moved.ask(t, "POST /session", "Authorization", "Bearer "+first.secret).status != 401 {
		t.Error("the port changed, or the old secret holds:", first.link, moved.link)
	}
	if share("").secret != moved.secret || share("off").secret != "" || share("").secret == moved.secret {
		t.Error("a link must last until off, and no longer")
	}
	must(t, sharer.Close())
}

func TestUsersCertificate(t *testing.T) {
	home := t.TempDir()
	made, err := doors.SelfMade(home, []string{"box.example"})
	must(t, err)
	file := filepath.Join(home, "certificate.pem")
	o := open(t, web.Options{Cert: file, Key: file}, home)
	if o.link.Scheme != "https" || o.link.Hostname() != "box.example" {
		t.Fatal("the link is", o.link)
	}
	o.link.Host = "127.0.0.1:" + o.link.Port()
	got := o.ask(t, "GET /", "Host", "box.example")
	if got.status != 200 || !got.tls.PeerCertificates[0].Equal(made.Leaf) || o.ask(t, "GET /", "Host", "other.example").status != 403 {
		t.Error(got.status)
	}
}

func TestSelfMadeCertificateLastsWhileItFits(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "certificate.pem"), []byte("damaged"), 0o600))
	var prints []string
	for _, name := range []string{"192.0.2.1", "192.0.2.1", "192.0.2.2"} {
		made, err := doors.SelfMade(folder, []string{name})
		must(t, errors.Join(err, made.Leaf.VerifyHostname(name)))
		prints = append(prints, fmt.Sprint(sha256.Sum256(made.Leaf.Raw)))
	}
	if prints[0] != prints[1] || prints[1] == prints[2] {
		t.Error(prints)
	}
}

func TestBadOptions(t *testing.T) {
	for options, want := range map[web.Options]string{
		{Listen: "8080"}:                      "HOST:PORT",
		{Listen: "0"}:                         "HOST:PORT",
		{Listen: "http://127.0.0.1:8080"}:     "HOST:PORT",
		{Listen: "127.0.0.1:70000"}:           "HOST:PORT",
		{Cert: "alone.pem"}:                   "its key",
		{Cert: "none.pem", Key: "no-key.pem"}: "none.pem",
	} {
		_, err := doors.Open(options, t.TempDir(), engine)
		if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != protocol.CodeInvalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", options, err)
		}
	}
}
