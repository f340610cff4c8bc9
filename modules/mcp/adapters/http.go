package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

func (s *server) remote(through http.RoundTripper) sdk.Transport {
	client := &http.Client{Transport: through}
	if s.Type == "sse" {
		return &sdk.SSEClientTransport{Endpoint: s.URL, HTTPClient: client}
	}
	return &sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client}
}

// bearer makes a server's requests, with its headers and its token. They go to no other origin.
type bearer struct {
	base    http.RoundTripper
	origin  *url.URL
	headers http.Header
	// vault is nil if the settings have a token of their own.
	vault *vault
}

func newBearer(s *server) *bearer {
	b := &bearer{base: s.pool.Transport("MCP server " + s.Name), headers: http.Header{}}
	b.origin, _ = url.Parse(s.URL) // the entry has been checked
	for name, value := range s.Headers {
		b.headers.Set(name, strings.TrimSpace(value))
	}
	if token := strings.TrimSpace(s.BearerToken); token != "" {
		b.headers.Set("Authorization", "Bearer "+token)
	}
	if b.headers.Get("Authorization") == "" && b.origin.User == nil {
		b.vault = newVault(s)
	}
	return b
}

func (b *bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != b.origin.Scheme || !strings.EqualFold(request.URL.Host, b.origin.Host) {
		return nil, fmt.Errorf("it points to another origin, %s://%s", request.URL.Scheme, request.URL.Host)
	}
	if b.vault == nil {
		response, err := b.send(request, "")
		if err == nil && response.StatusCode == http.StatusUnauthorized {
			response.Body.Close()
			return nil, errors.New("it refused the credentials in its settings (401)")
		}
		return response, err
	}
	refused := ""
	for again := false; ; again = true {
		token, err := b.vault.token(request.Context(), refused)
		if err != nil {
			return nil, err
		}
		response, err := b.send(request, token)
		if err != nil {
			return nil, err
		}
		scopes, lacking := lacks(response)
		if response.StatusCode != http.StatusUnauthorized && !lacking {
			return response, nil
		}
		response.Body.Close()
		if lacking {
			return nil, cmp.Or(b.vault.want(request.Context(), scopes), errLogin)
		} else if token == "" || again {
			return nil, errLogin
		}
		refused = token
	}
}

// send may be called more than once for a request.
func (b *bearer) send(request *http.Request, token string) (_ *http.Response, err error) {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	for name, values := range b.headers {
		if request.Header[name] == nil { // the protocol's own come first
			request.Header[name] = values
		}
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := b.base.RoundTrip(request)
	if err == nil && !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessage) // the SDK bounds only events
	}
	return response, err
}

// lacks reports whether a response asks for a login with more scopes, and which.
func lacks(response *http.Response) (scopes []string, ok bool) {
	if response.StatusCode != http.StatusForbidden {
		return nil, false
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate")) // a malformed one asks for nothing
	for _, challenge := range challenges {
		if challenge.Params["error"] == "insufficient_scope" {
			return strings.Fields(challenge.Params["scope"]), true
		}
	}
	return nil, false
}
