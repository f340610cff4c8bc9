// Package adapters speaks to providers. A wire is a format alone; HTTP, server-sent events and
// retries are shared, so a new one takes its own files and a case in newWire.
package adapters

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/model/app"
	model "github.com/lintel/lintel/modules/model/contract"
)

const defaultIdle = 5 * time.Minute

const howToSet = `Put this in $LINTEL_HOME/config.yaml (by default ~/.lintel/config.yaml), with your own server and model:

  model: local/qwen3-coder          # provider/model
  providers:
    local:
      base_url: http://127.0.0.1:8080/v1   # any server that speaks Chat Completions
      # api_key: ${LOCAL_API_KEY}          # if it needs a key`

// New returns the way to open the models that the settings describe. Opening one sends nothing.
func New(settings model.Settings) model.Open {
	return func(_ context.Context, name string) (model.Model, error) {
		chosen, err := resolve(settings, cmp.Or(name, settings.Model))
		if err != nil {
			return nil, err
		}
		return open(chosen)
	}
}

// choice is one model and a copy of its provider's settings.
type choice struct {
	protocol.Model
	model.Provider
	id  string // the provider's own name for the model
	key string // where the provider stands in the settings
}

func resolve(settings model.Settings, name string) (choice, error) {
	if name == "" {
		return choice{}, invalid("no model is set. %s", howToSet)
	}
	providerName, id, _ := strings.Cut(name, "/")
	if providerName == "" || id == "" {
		return choice{}, invalid("model %q is not of the form provider/model. %s", name, howToSet)
	}
	provider, ok := settings.Providers[providerName]
	if !ok {
		advice := howToSet
		if len(settings.Providers) > 0 {
			advice = "They have: " + strings.Join(slices.Sorted(maps.Keys(settings.Providers)), ", ")
		}
		return choice{}, invalid("model %q: the settings have no provider %q. %s", name, providerName, advice)
	}
	provider.APIKey = strings.TrimSpace(provider.APIKey)
	return choice{protocol.Model{Name: name, ContextWindow: settings.ContextWindow}, provider, id, "providers." + providerName}, nil
}

func open(c choice) (model.Model, error) {
	// The URL is not quoted back, since it may hold a password or a key.
	base, err := url.Parse(strings.TrimSpace(c.BaseURL))
	switch {
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, invalid("%s.base_url must be an http or https URL, such as http://127.0.0.1:8080/v1", c.key)
	case strings.ContainsFunc(c.APIKey, unicode.IsControl):
		return nil, invalid("%s.api_key has a line break or another control character in it", c.key)
	case c.IdleTimeoutMs < 0:
		return nil, invalid("%s.stream_idle_timeout_ms must be positive", c.key)
	}
	format, err := newWire(c)
	if err != nil {
		return nil, err
	}
	password, _ := base.User.Password()
	secrets := []string{c.APIKey, password}
	for name, values := range base.Query() {
		if name = strings.ToLower(name); strings.Contains(name, "key") || strings.Contains(name, "token") {
			secrets = append(secrets, values...)
		}
	}
	return &app.Retrier{
		Model:     c.Model,
		Attempt:   newEndpoint(base, c.APIKey, format).attempt,
		Idle:      cmp.Or(time.Duration(c.IdleTimeoutMs)*time.Millisecond, defaultIdle),
		KeySource: c.key + ".api_key",
		Secrets:   secrets,
	}, nil
}

func newWire(c choice) (wire, error) {
	switch c.Wire {
	case "", "chat":
		return newChat(c)
	default:
		return nil, invalid("%s.wire is %q, but the only wire is chat", c.key, c.Wire)
	}
}

func invalid(format string, args ...any) error {
	return &protocol.Error{Code: protocol.CodeInvalid, Message: fmt.Sprintf(format, args...)}
}
