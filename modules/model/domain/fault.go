// Package domain holds what all wires share and that needs no I/O: what is known of providers
// and models, what their failures mean, and how tools, calls and images are made to fit them.
package domain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Kind says what can be done about a Fault.
type Kind int

// The kinds of Fault.
const (
	Refused  Kind = iota // the same request would fail again
	Passing              // worth another attempt
	BadKey               // the key is missing or wrong
	Spent                // the account has no quota or credit left
	Overflow             // the request is larger than the model's window
)

// Fault is a failed attempt.
type Fault struct {
	Kind Kind
	// Detail may hold anything that the server sent, a key too. Show it only through Printable.
	Detail string
	// Wait is the pause that the server asked for, if it did.
	Wait time.Duration
	// Quirk, if set, is a way to change the request so that the server may take it.
	Quirk Quirk
}

func (f *Fault) Error() string { return f.Detail }

// Faultf returns a Fault with a formatted detail.
func Faultf(kind Kind, format string, args ...any) *Fault {
	return &Fault{Kind: kind, Detail: fmt.Sprintf(format, args...)}
}

var (
	overflowWords = lazy(`context[ _](length|window|size)|(prompt|input) is too long|maximum prompt length|` +
		`input token count.*exceeds|maximum model length|exceeded model token limit|reduce the length of the messages`)
	spentWords   = lazy(`insufficient[ _](quota|balance|credits)|credit balance is too low|billing_hard_limit|usage_limit_reached`)
	keyWords     = lazy(`invalid_api_key|authentication_error|api key not valid`)
	refusedWords = lazy(`"(invalid_request_error|permission_error|not_found_error|invalid_prompt|\w+_policy(_violation)?)"`)
	markup       = lazy(`(?s)<(script|style|head)\b.*?</(script|style|head)>|<[^>]*>`)
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) })
}

// Diagnose reads a provider's error body. For an error inside a stream, status is 200.
// Servers share no codes for an overflow or spent quota, so their wording has to be matched.
func Diagnose(status int, body []byte) *Fault {
	detail, code := describe(body)
	if status != 200 {
		detail = strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, detail), ": ")
	} else if code >= 400 && code < 600 {
		status = code
	}
	fault := &Fault{Detail: detail, Quirk: quirkIn(detail)}
	switch {
	case status == 401 || keyWords().Match(body):
		fault.Kind = BadKey
	case status == 402 || spentWords().Match(body) || glmSpent(code):
		fault.Kind = Spent
	case status == 413 || code == glmOverflow || status != 429 && overflowWords().Match(body):
		fault.Kind = Overflow
	case status == 200 && refusedWords().Match(body):
		fault.Kind = Refused
	case slices.Contains([]int{200, 408, 409, 429}, status) || status >= 500 && status != 501:
		fault.Kind = Passing
	}
	return fault
}

const glmOverflow = 1261

func glmSpent(code int) bool { return code == 1113 || code == 1304 || code >= 1308 && code <= 1321 }

// describe finds the message and the numeric code, if there is one, in any usual form of error.
func describe(body []byte) (message string, code int) {
	var value any
	if json.Unmarshal(body, &value) != nil {
		return strings.TrimSpace(markup().ReplaceAllString(string(body), " ")), 0
	}
	for {
		switch v := value.(type) {
		case string:
			return cmp.Or(v, string(body)), code
		case map[string]any:
			for _, field := range []string{"status", "code"} {
				if n, err := strconv.Atoi(fmt.Sprint(v[field])); err == nil {
					code = n
				}
			}
			value = nil
			for _, field := range []string{"detail", "error", "message"} {
				if v[field] != nil {
					value = v[field]
				}
			}
		case []any:
			if len(v) == 0 {
				return string(body), code
			}
			value = v[0]
		default:
			return string(body), code
		}
	}
}
