package domain

import (
	"regexp"
	"strings"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

const (
	maxPrintable = 600
	// A secret shorter than this could be a part of any word, so it is hidden only where it stands alone.
	distinctSecret = 8
)

// Printable makes a server's words one short line with no control characters and none of the secrets.
func Printable(text string, secrets []string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	for _, secret := range secrets {
		if len(secret) >= distinctSecret {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		} else if secret != "" {
			alone := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(secret, "\uFFFD")) + `(\W|$)`)
			text = alone.ReplaceAllString(text, "$1[hidden]$2")
		}
	}
	return plaintext.Clip(plaintext.Words(text), maxPrintable)
}
