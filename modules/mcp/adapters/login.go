package adapters

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/lintel/lintel/modules/mcp/domain"
)

// loginTimeout bounds the wait for the person at the browser.
const loginTimeout = 10 * time.Minute

// login runs OAuth's authorization code flow, and stores its grant. It calls visit with the address
// that the user must open.
func (s *server) login(ctx context.Context, visit func(address string)) error {
	if s.Fault != nil {
		return s.Fault
	} else if s.URL == "" {
		return errors.New("only a server with a url has a login; give a command its secrets in env")
	}
	b := newBearer(s)
	if b.vault == nil {
		return errors.New("its settings have credentials of their own; remove those to use a login")
	}
	earlier, err := b.vault.read()
	if err != nil {
		return err
	}
	challenge, err := s.challenge(ctx, b)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(s.OAuth.CallbackPort)))
	if err != nil {
		return fmt.Errorf("listen for the browser's return: %w", err)
	}
	defer listener.Close()

	fresh := grant{Wanted: earlier.Wanted}
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: "http://" + listener.Addr().String() + "/callback", RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		Client: &http.Client{Transport: b.vault.through, Timeout: authTimeout},
		ScopeFilter: func(suggested []string) []string {
			if s.OAuth.Scopes != nil {
				return s.OAuth.Scopes
			}
			return union(suggested, earlier.Wanted)
		},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			if !domain.IsWeb(args.URL) {
				return nil, errors.New("its login page is not a web address")
			}
			page, _ := url.Parse(args.URL)
			fresh.Resource = page.Query().Get("resource")
			visit(args.URL)
			return awaitReturn(ctx, listener, page.Query().Get("state"))
		},
		NewTokenSource: func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			fresh.Token, fresh.ClientID, fresh.ClientSecret = token, client.ClientID, client.ClientSecret
			fresh.TokenURL, fresh.AuthStyle = client.Endpoint.TokenURL, client.Endpoint.AuthStyle
			return oauth2.StaticTokenSource(token), nil
		},
	}
	s.identify(config)
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: challenge, Body: http.NoBody}
	if err := handler.Authorize(ctx, &http.Request{URL: b.origin}, refusal); err != nil && challenge == nil {
		return fmt.Errorf("it asks for no login, and offers none: %w", err)
	} else if err != nil {
		return err
	}
	return b.vault.update(ctx, func(g *grant) error {
		*g = fresh
		return nil
	})
}

// identify says who the client is: the one of the settings, or else one that registers itself.
func (s *server) identify(config *auth.AuthorizationCodeHandlerConfig) {
	if s.OAuth.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Lintel", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: s.OAuth.ClientID}
	if s.OAuth.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: s.OAuth.ClientSecret}
	}
}

// probe makes requests without a token, and keeps the headers of a refusal.
type probe struct {
	*bearer
	refusal atomic.Pointer[http.Header]
}

func (p *probe) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := p.send(request, "")
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		p.refusal.Store(&response.Header)
	}
	return response, err
}

// challenge learns where and for what the server wants a login. It is nil if it lets anybody list its tools.
func (s *server) challenge(ctx context.Context, b *bearer) (http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, seconds(s.StartupTimeout, defaultStartup))
	defer cancel()
	p := &probe{bearer: b}
	session, err := sdk.NewClient(implementation(), &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}}).Connect(ctx, s.remote(p), nil)
	if err == nil {
		_, _ = session.ListTools(ctx, nil) // only a refusal matters
		session.Close()
	}
	if refusal := p.refusal.Load(); refusal != nil {
		return *refusal, nil
	}
	return nil, err
}

// awaitReturn serves the page to which the browser comes back. It ignores a visit without the state.
func awaitReturn(ctx context.Context, listener net.Listener, state string) (*auth.AuthorizationResult, error) {
	returned := make(chan url.Values, 1)
	web := &http.Server{ReadHeaderTimeout: authTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintln(w, "Lintel has the answer. Close this page and go back to the terminal.")
		select {
		case returned <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = web.Serve(listener) }() // it ends with the server
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, grace)
		defer cancel()
		_ = web.Shutdown(ctx) // a browser may hold a spare connection open
		web.Close()
	}()
	select {
	case query := <-returned:
		if query.Has("error") {
			return nil, fmt.Errorf("the login was refused: %q %q", query.Get("error"), query.Get("error_description"))
		}
		return &auth.AuthorizationResult{Code: query.Get("code"), State: state, Iss: query.Get("iss")}, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("wait for the browser: %w", ctx.Err())
	}
}
