package domain_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

func TestSecretsAreFoundHoweverTheFileWasSaved(t *testing.T) {
	for _, file := range []string{
		"API_KEY=hush-value", "\ufeffAPI_KEY=hush-value\r\n", "export API_KEY = \"hush-value\" # note\n", "  API_KEY='hush-value'\n",
		"API_KEY=hush-value # note\n", "# API_KEY=hush-value\n", "URL=postgres://me:hush-value@db/app\n", "//r.test/:_authToken=hush-value\n",
		"A=1\nKEY=\"-----BEGIN PRIVATE KEY-----\\nhush-value\\n-----END PRIVATE KEY-----\\n\"", "-----BEGIN EC PRIVATE KEY-----\r\nhush-value\r\n-----END EC PRIVATE KEY-----\r\n",
	} {
		if got := domain.SecretsIn(file).Replacer().Replace("<hush-value>"); got != "<[redacted]>" {
			t.Errorf("%q gave %s", file, got)
		}
	}
}

func TestEachLineOfAQuotedSecretIsRedacted(t *testing.T) {
	redact := domain.SecretsIn("A_KEY=\"first-line\r\nsecond-line\r\nthird-line\"\r\nHOST=db.example.com\r\n").Replacer().Replace
	if got := redact("first-line second-line third-line HOST=db.example.com"); got != "[redacted] [redacted] [redacted] HOST=db.example.com" {
		t.Errorf("got %s", got)
	}
}

func TestOrdinaryTextIsNotRedacted(t *testing.T) {
	const file = "PORT=3000\nMODE=development\nHOST=db.eu-west-1.example.com\nAUTH=true\nKEY_FILE=/etc/app/tls.key\nTOKEN=${OTHER}\nSECRET=\n"
	redact := domain.SecretsIn(file + "DB_PASSWORD=postgres\nSTRIPE=sk_0123456789abcdefgh\n").Replacer().Replace
	if got := redact(file + "import postgres"); got != file+"import postgres" {
		t.Errorf("got %s", got)
	}
	if got := redact("DB_PASSWORD=postgres sk_0123456789abcdefgh"); got != "DB_PASSWORD=[redacted] [redacted]" {
		t.Errorf("got %s", got)
	}
}

func TestHosts(t *testing.T) {
	hosts, err := domain.ParseHosts(sandbox.Settings{AllowedHosts: []string{"Example.com", "*.a.test:443", "[::1]:80", "*.2.1"}})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"example.com.:22": true, "b.a.test": true, "[0:0::1]:80": true,
		"x.example.com": false, "a.test": false, "ba.test": false, "b.a.test:80": false, "192.0.2.1": false,
	} {
		if target, err := domain.ParseTarget(text, 443); err != nil || hosts.Allow(target) != want {
			t.Errorf("%s: %v, want allowed = %v", text, err, want)
		}
	}
	for _, text := range []string{"", "a b", "a\x1b[2J", "a:0", "a:65536", "a@b", "a/b", "[fe80::1%eth0]:80"} {
		if target, err := domain.ParseTarget(text, 443); err == nil {
			t.Errorf("%q was read as %v", text, target)
		}
	}
	for _, text := range []string{"127.0.0.2", "0.0.0.0", "::", "10.0.0.1", "100.64.0.1", "169.254.0.7", "::ffff:10.0.0.1", "64:ff9b::a00:1", "fd00::1"} {
		if domain.Public(netip.MustParseAddr(text)) {
			t.Errorf("%s counts as public", text)
		}
	}
}

func TestSeatbeltOrdersRulesAndKeepsPathsOutOfTheProfile(t *testing.T) {
	const work = `/w") (allow default`
	args := domain.Seatbelt(domain.Rules{{Path: work + "/a/.env"}, {Path: work, Access: sandbox.Writable}}, "/t", []int{5432})
	profile := args[len(args)-2]
	opened, hidden := strings.Index(profile, `(allow file-read* file-write* (subpath (param "P0")))`), strings.Index(profile, `(deny file-read* file-write* (subpath (param "P1")))`)
	if !slices.Equal(args[:3], []string{"-DP0=" + work, "-DP1=" + work + "/a/.env", "-DP2=" + work + "/a"}) || opened < 0 || hidden < opened ||
		strings.Contains(profile, "allow default") || !strings.HasSuffix(profile, `(deny network-outbound (remote ip "localhost:5432"))`+"\n") ||
		strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("%q", args)
	}
}
