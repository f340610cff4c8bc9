package adapters

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// authTimeout bounds each request to an authorization server.
const authTimeout = 30 * time.Second

// grant is what a login leaves.
type grant struct {
	Token        *oauth2.Token    `json:"token,omitempty"`
	ClientID     string           `json:"clientId,omitempty"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	TokenURL     string           `json:"tokenUrl,omitempty"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle,omitempty"`
	Resource     string           `json:"resource,omitempty"`
	// Wanted are scopes that the server has missed, for the next login to ask for.
	Wanted []string `json:"wanted,omitempty"`
}

// vault keeps the grant for one URL in a private file, which all processes share. It goes by the URL
// and not the name, so that another server of that name never gets the token.
type vault struct {
	path    string
	through http.RoundTripper
	conceal func(...string)
}

func vaultPath(home, address string) string {
	return filepath.Join(home, "mcp", fmt.Sprintf("%x.json", sha256.Sum256([]byte(address))))
}

func newVault(s *server) *vault {
	return &vault{vaultPath(s.pool.Home, s.URL), s.pool.Transport("login for the MCP server " + s.Name), s.pool.conceal}
}

// read takes a damaged file for none, which a login mends.
func (v *vault) read() (g grant, _ error) {
	data, err := os.ReadFile(v.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return g, fmt.Errorf("read the stored login: %w", err)
	}
	if json.Unmarshal(data, &g) != nil {
		return grant{}, nil
	}
	v.learn(g)
	return g, nil
}

func (v *vault) learn(g grant) {
	if g.Token != nil {
		v.conceal(g.Token.AccessToken, g.Token.RefreshToken, g.ClientSecret)
	}
}

// update changes the grant while no other process can.
func (v *vault) update(ctx context.Context, change func(*grant) error) error {
	return rewrite(ctx, v.path, func() ([]byte, error) {
		g, err := v.read()
		if err == nil {
			err = change(&g)
		}
		if err != nil {
			return nil, err
		}
		v.learn(g)
		return json.Marshal(g)
	})
}

// token gives the access token, or "" if there has been no login. One that has expired, or is the
// refused one, is renewed first. A refresh token may be good for one use only, so that happens under
// the lock, after a second look, and is never broken off.
func (v *vault) token(ctx context.Context, refused string) (string, error) {
	good := func(g *grant) bool { return g.Token.Valid() && g.Token.AccessToken != refused }
	g, err := v.read()
	if err != nil || g.Token == nil {
		return "", err
	}
	if !good(&g) {
		err = v.update(ctx, func(stored *grant) (err error) {
			if !good(stored) {
				stored.Token, err = v.refresh(context.WithoutCancel(ctx), stored)
			}
			g = *stored
			return err
		})
	}
	if err != nil || g.Token == nil {
		return "", err
	}
	return g.Token.AccessToken, nil
}

// refresh gives no token if the grant is spent.
func (v *vault) refresh(ctx context.Context, g *grant) (*oauth2.Token, error) {
	if g.Token == nil || g.Token.RefreshToken == "" {
		return nil, nil
	}
	// oauth2.Config cannot add the resource, which MCP requires of every token request.
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource}},
	}
	client := &http.Client{Transport: v.through, Timeout: authTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok && (refusal.ErrorCode == "invalid_grant" || refusal.ErrorCode == "invalid_client") {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("renew the login: %w", err)
	}
	return token, nil
}

func (v *vault) want(ctx context.Context, scopes []string) error {
	return v.update(ctx, func(g *grant) error {
		g.Wanted = union(g.Wanted, scopes)
		return nil
	})
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
