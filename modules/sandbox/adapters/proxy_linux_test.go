package adapters_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

const get = `"$SELF" fetch `

func (m *machine) audit(want string) {
	m.Helper()
	must(m, m.box.Close())
	var out strings.Builder
	must(m, adapters.PrintAudit(&out, &out, m.scope.Home, false))
	if !regexp.MustCompile(`^TIME .*\n` + want + `$`).MatchString(out.String()) {
		m.Errorf("the record is\n%swant %s", &out, want)
	}
}

const counted = ` +[1-9]\d+ +[1-9]\d+ +`

func TestProxyAsksBeforeItResolves(t *testing.T) {
	m := newMachine(t, "").online("example.com").open()
	for _, scheme := range []string{"http", "socks5"} {
		m.works(confined, get+scheme+" 'http://example.com/?q=private'", "served")
		m.saw("permit example.com:80", "resolve example.com", "dial 192.0.2.1:80", "example.com/?q=private ")
		for _, address := range []string{"http://OTHER.test.:443", "https://other.test"} {
			m.fails(confined, get+scheme+" "+address, "[sandbox] The proxy refused other.test:443: the user said no.")
			m.saw("permit other.test:443")
		}
		// The tunnel leads to the server itself, whose certificate the command does not know.
		m.fails(confined, get+scheme+" https://example.com", "unknown authority")
		m.saw("permit example.com:443", "resolve example.com", "dial 192.0.2.1:443")
	}
	m.audit(`(.* example.com:80` + counted + `command\n.* example.com:443` + counted + `command\n){2}`)
}

func TestProxyChecksTheAddress(t *testing.T) {
	m := newMachine(t, "").online("localhost")
	m.scope.Settings.WorkspaceWrite.NetworkAccess = true
	m.open().works(confined, get+"http http://other.test", "served")
	m.saw("resolve other.test", "dial 192.0.2.1:80", "other.test/ ")
	m.fails(confined, get+"http http://forbidden.test", "said no")
	m.saw("permit forbidden.test:80")
	m.fails(confined, get+"http http://inner.test", "it leads to 127.0.0.1, which is not public")
	m.saw("resolve inner.test", "permit 127.0.0.1:80")
	m.fails(confined, get+"socks5 http://link.test", "not public")
	m.saw("resolve link.test")
	m.fails(confined, get+"socks5 'http://[::ffff:127.0.0.1]'", "said no")
	m.saw("permit 127.0.0.1:80")
	m.works(confined, get+"http http://host.lintel.internal", "served")
	m.saw("permit localhost:80", "dial 127.0.0.1:80", "localhost:80/ ")
}

func TestAllowedHosts(t *testing.T) {
	m := newMachine(t, "").online()
	m.scope.Permit, m.scope.Settings.AllowedHosts = nil, []string{"*.com:80", "localhost:47615"}
	m.open().works(confined, get+"http http://example.com", "served")
	m.works(confined, get+"direct http://127.0.0.1:47615", "served")
	m.fails(confined, get+"http https://example.com", "example.com:443: the network is off")

	m.scope.Settings.AllowedHosts = []string{"https://example.com/x"}
	_, err := m.open().box.Start(t.Context(), sandbox.Command{Argv: []string{"true"}, Level: confined})
	if err == nil || !strings.Contains(err.Error(), "allowed_hosts") {
		t.Errorf("Start with a bad setting = %v", err)
	}
}

func TestBroker(t *testing.T) {
	m := newMachine(t, "").online("other.test", "example.com")
	t.Setenv("SITE", "hush-0123456789")
	m.scope.Settings.Broker = []sandbox.Credential{{Host: "example.com", Value: "Bearer hush-0123456789", Variable: "SITE_TOKEN"}}
	m.open()
	for _, scheme := range []string{"http", "socks5"} {
		m.works(confined, get+scheme+" https://example.com/away", "served")
		m.saw("resolve example.com", "dial 192.0.2.1:443", "example.com/away Bearer hush-0123456789",
			"permit other.test:80", "resolve other.test", "dial 192.0.2.1:80", "other.test/ ")
	}
	m.works(confined, get+"http http://example.com", "served")
	m.saw("permit example.com:80", "resolve example.com", "dial 192.0.2.1:80", "example.com/ ")
	m.works(confined, `test -z "$(env | grep hush; grep -rs -e hush -e 'PRIVATE KEY' "$(dirname "$SSL_CERT_FILE")")"; echo "$SITE_TOKEN$SITE"`, "added-by-lintel\n")
	if got := m.box.Redact("hush-0123456789"); got != "[redacted]" {
		t.Errorf("Redact = %q", got)
	}

	m.world.roots = nil // the secret goes to no server that cannot prove its name
	m.open().fails(confined, get+"http https://example.com", "unknown authority")
	m.saw("resolve example.com", "dial 192.0.2.1:443")
}

func TestTransport(t *testing.T) {
	m := newMachine(t, "").online("example.com")
	client := http.Client{Transport: m.open().box.Transport("web_fetch")}
	response, err := client.Get("https://example.com/")
	must(t, err)
	if body, _ := io.ReadAll(response.Body); response.Body.Close() != nil || string(body) != "served" {
		t.Errorf("got %q", body)
	}
	if _, err := client.Get("http://example.com/away"); err == nil || !strings.Contains(err.Error(), "other.test:80: the user said no") { //nolint:bodyclose // there is none
		t.Errorf("a redirect to another host gave %v", err)
	}
	m.audit(`.* example.com:443` + counted + `web_fetch\n.* example.com:80` + counted + `web_fetch\n`)
}

func TestAQuestionEndsWithItsCommand(t *testing.T) {
	for _, scheme := range []string{"http", "socks5"} {
		m := newMachine(t, "")
		asked, withdrawn := make(chan bool), make(chan bool)
		m.scope.Permit = func(ctx context.Context, _ string, _ int) error {
			defer close(withdrawn)
			close(asked)
			<-ctx.Done()
			return ctx.Err()
		}
		m.open().start(sandbox.Command{Job: protocol.Job{ID: 1}, Level: confined}, get+scheme+" http://example.com")
		<-asked
		must(t, m.box.Stop(1))
		<-withdrawn
	}
}

func TestTheUsersOwnProxyIsUsed(t *testing.T) {
	m := newMachine(t, "").online("unresolved.test")
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.world.log("%s %s %s", r.Method, r.Host, r.Header.Get("Proxy-Authorization"))
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
		if _, err := http.ReadRequest(buffered.Reader); err == nil {
			fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\nrelayed")
		}
	}))
	defer relay.Close()
	m.world.routes["relay.test:3128"] = relay.Listener.Addr().String()
	m.world.relay = &url.URL{Scheme: "http", Host: "relay.test:3128", User: url.UserPassword("a", "b")}
	m.open().works(confined, get+"http http://unresolved.test", "relayed")
	m.saw("permit unresolved.test:80", "resolve unresolved.test", "dial relay.test:3128", "CONNECT unresolved.test:80 Basic YTpi")
}

func TestForward(t *testing.T) {
	m := newMachine(t, "mkfifo ready").open()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	port := taken.Addr().(*net.TCPAddr).Port
	m.exits(m.start(sandbox.Command{Job: protocol.Job{ID: 1}, Level: confined}, `"$SELF" serve tcp `+taken.Addr().String()+" >ready & read line <ready"), 0)
	if jobs := m.box.Jobs(); len(jobs) != 1 || !slices.Equal(jobs[0].Ports, []int{port}) {
		t.Errorf("Jobs = %v, want port %d", jobs, port)
	}
	address, err := m.box.Forward(port)
	must(t, err)
	if again, _ := m.box.Forward(port); again != address || !strings.HasPrefix(address, "127.0.0.1:") {
		t.Errorf("Forward = %s, then %s", address, again)
	}
	m.works(full, `"$SELF" dial tcp `+address, "hello")
	must(t, m.box.Close())
	freed, err := net.Listen("tcp", address)
	must(t, err)
	freed.Close()
}
