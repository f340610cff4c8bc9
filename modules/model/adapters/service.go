package adapters

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
	version "github.com/lintel/lintel/modules/version/contract"
)

// sdkKey is where OpenAI's Codex SDK puts the key that goes with openai_base_url.
const sdkKey = "CODEX_API_KEY"

// service is a provider as its preset, the environment, the stored login and the settings together describe it.
type service struct {
	model.Provider
	provider  string
	preset    domain.Preset
	base      *url.URL
	keySource string
	windows   map[string]int // as stored at set-up
}

// credential is a key, and the only address that it may go to.
type credential struct{ key, address, source string }

// service gives nil if nothing says where the provider is.
func (d Directory) service(name string, stored login) (*service, error) {
	preset, shared := domain.PresetOf(name)
	s := &service{Provider: d.Settings.Providers[name], provider: name, preset: preset, keySource: "providers." + name + ".api_key"}
	local, err := d.localServers()
	if err != nil {
		return nil, err
	}
	saved, usual, fromSDK := stored.Providers[name], cmp.Or(preset.BaseURL, local[name]), ""
	s.windows = saved.Windows
	fromEnv := strings.TrimRight(d.variable(preset.URLVariable), "/")
	if name == "anthropic" && fromEnv != "" && !strings.HasSuffix(fromEnv, "/v1") {
		fromEnv += "/v1" // as Anthropic's clients add
	}
	var credentials []credential
	if name == "openai" {
		fromSDK = d.Settings.OpenAIBaseURL
		credentials = append(credentials, credential{d.variable(sdkKey), cmp.Or(fromSDK, fromEnv, usual), sdkKey})
	}
	for _, variable := range slices.Concat(preset.KeyVariables, shared) {
		credentials = append(credentials, credential{d.variable(variable), cmp.Or(fromEnv, usual), variable})
	}
	credentials = append(credentials, credential{saved.APIKey, cmp.Or(saved.KeyURL, usual), "the key from `lintel login " + name + "`"})

	s.BaseURL = strings.TrimSpace(cmp.Or(fromSDK, s.BaseURL, fromEnv, saved.BaseURL, usual))
	if _, set := d.Settings.Providers[name]; s.BaseURL == "" && !set {
		return nil, nil
	}
	if s.base, err = parseBase(s.BaseURL, "providers."+name+".base_url"); err != nil {
		return nil, err
	}
	s.Wire, s.APIKey = cmp.Or(s.Wire, preset.Wire, "chat"), strings.TrimSpace(s.APIKey)
	for _, c := range credentials {
		if s.APIKey == "" && c.key != "" && s.isAt(c.address) {
			s.APIKey, s.keySource = c.key, c.source
		}
	}
	if s.WebSocket == nil && name == "openai" {
		s.WebSocket = new(s.isAt(usual))
	}
	return s, s.check()
}

// parseBase does not quote the URL back, since it may hold a password or a key.
func parseBase(address, setting string) (*url.URL, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, invalid("%s must be an http or https URL, such as http://127.0.0.1:8080/v1", setting)
	}
	for _, path := range []string{"/chat/completions", "/responses", "/messages"} { // people paste the whole endpoint
		base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), path)
	}
	return base, nil
}

func (s *service) check() error {
	setting := "providers." + s.provider
	switch {
	case !slices.Contains([]string{"chat", "responses", "messages", "ollama"}, s.Wire):
		return invalid("%s.wire is %q, not chat, responses, messages or ollama", setting, s.Wire)
	case s.IdleTimeoutMs < 0:
		return invalid("%s.stream_idle_timeout_ms must be positive", setting)
	}
	for id, known := range s.Models {
		if p := known.Price; p != nil && min(p.Input, p.Output, p.CacheRead, p.CacheWrite) < 0 {
			return invalid("%s.models.%s.price cannot be negative", setting, id)
		}
	}
	for _, name := range []string{"model", "messages", "input", "instructions", "system", "tools", "stream", "n", "previous_response_id"} {
		if _, ok := s.ExtraBody[name]; ok {
			return invalid("%s.extra_body may not set %q", setting, name)
		}
	}
	return checkKey(s.APIKey, s.keySource)
}

func checkKey(key, source string) error {
	switch {
	case strings.ContainsFunc(key, unicode.IsControl):
		return invalid("%s has a line break or another control character in it", source)
	case strings.HasPrefix(key, "sk-ant-oat"):
		return invalid("%s is a Claude subscription token, which Anthropic allows only in its own clients; use an API key", source)
	}
	return nil
}

// stated is what the settings say of a model, with or without the tag that Ollama adds to a bare name.
func (s *service) stated(id string) model.Traits {
	bare := strings.TrimSuffix(id, ":latest")
	traits := domain.Override(domain.Override(s.Models[bare], s.Models[bare+":latest"]), s.Models[id])
	if window, err := strconv.Atoi(fmt.Sprint(s.ExtraBody["num_ctx"])); err == nil && window > 0 {
		traits.ContextWindow = window // Ollama loads the model with it
	}
	return traits
}

// isAt says whether the service has the scheme, host and port of an address.
func (s *service) isAt(address string) bool {
	other, err := url.Parse(strings.TrimSpace(address))
	return err == nil && other.Scheme == s.base.Scheme && strings.EqualFold(other.Host, s.base.Host)
}

// lacksKey is never true of an address that the user gave, which may need none.
func (s *service) lacksKey() bool { return s.APIKey == "" && s.isAt(s.preset.BaseURL) }

// nearby says whether the service runs on this machine or its network.
func (s *service) nearby() bool {
	host := s.base.Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsPrivate() || address.IsUnspecified()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")
}

// at returns the address of a path under base_url.
func (s *service) at(path string) *url.URL {
	address := *s.base
	// Anthropic's clients add the version themselves, so addresses are published without it.
	if s.Wire == "messages" && (address.Path == "" && address.Host == "api.anthropic.com" || strings.HasSuffix(address.Path, "/anthropic")) {
		path = "/v1" + path
	}
	address.Path, address.RawPath = address.Path+path, ""
	return &address
}

func (s *service) header(thread string) http.Header {
	header := http.Header{"User-Agent": {"lintel/" + version.Running().Number}}
	if thread != "" {
		header.Set("Session-Id", thread) // lets a gateway keep a thread with its prompt cache
	}
	if s.Wire == "messages" {
		header.Set("Anthropic-Version", "2023-06-01")
	}
	if s.APIKey != "" && s.Wire == "messages" {
		header.Set("X-Api-Key", s.APIKey)
	}
	// Anthropic would read a bearer token as a subscription's, but others that speak its wire may need one.
	if s.APIKey != "" && (s.Wire != "messages" || !strings.HasPrefix(s.APIKey, "sk-ant-")) {
		header.Set("Authorization", "Bearer "+s.APIKey)
	}
	return header
}

func (s *service) secrets() []string {
	password, _ := s.base.User.Password()
	secrets := []string{s.APIKey, password}
	for name, values := range s.base.Query() {
		if name = strings.ToLower(name); strings.Contains(name, "key") || strings.Contains(name, "token") {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}
