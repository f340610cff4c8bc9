package domain_test

import (
	"strings"
	"testing"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// A target has one spelling, which is safe to show.
func FuzzTarget(f *testing.F) {
	for _, text := range []string{"A.example.:80", "[::ffff:192.0.2.1]:1", "2001:db8::1", "a\x1b:1", "..", "a.example.."} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		target, err := domain.ParseTarget(text, 443)
		if err != nil {
			return
		}
		if again, err := domain.ParseTarget(target.String(), 0); err != nil || again != target || plaintext.Quote(target.Host) != target.Host {
			t.Errorf("%q reads back as %q, %v", target, again, err)
		}
	})
}

// A password in an environment file is redacted, whatever lines come before it.
func FuzzSecrets(f *testing.F) {
	f.Add("export A='b' # c\r\n\"token\": \"abcdefgh12345678\",\nurl = https://u:p@a.example")
	f.Fuzz(func(t *testing.T, before string) {
		const secret = "Zq7xW2pL9vK4mN8r"
		content := before + "\nDB_PASSWORD=" + secret + "\n"
		if shown := domain.SecretsIn(content).Replacer().Replace("it is " + secret); strings.Contains(shown, secret) {
			t.Errorf("it shows %q", shown)
		}
	})
}
