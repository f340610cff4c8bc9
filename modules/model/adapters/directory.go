// Package adapters finds providers and speaks to them. A wire is a format alone: HTTP, retries and
// the keeping of encoded requests are shared, so a new one takes its own files and a case in newClient.
package adapters

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const howToSet = `Do one of these:
  - set OPENAI_API_KEY, ANTHROPIC_API_KEY, ZAI_API_KEY, OPENROUTER_API_KEY, DEEPSEEK_API_KEY or GEMINI_API_KEY
  - run "lintel login" to store a key
  - start Ollama, llama.cpp, LM Studio or vLLM on its usual port
  - name your own server in $LINTEL_HOME/config.yaml (by default ~/.lintel/config.yaml):

      model: local/qwen3-coder
      providers:
        local: { base_url: "http://127.0.0.1:8080/v1" }`

// Directory knows which providers and models there are. It looks for local servers only where
// Settings.LocalServers says.
type Directory struct {
	Settings model.Settings
	// Home is the state folder, which holds stored keys and remembered windows.
	Home   string
	Getenv func(string) string
	// Transport carries the requests that are made for a reason.
	Transport func(why string) http.RoundTripper
}

// Open is a model.Open. It asks nothing of a service that is not on this machine or its network,
// unless the settings name that service and no model.
func (d Directory) Open(ctx context.Context, name string) (model.Model, error) {
	if name == None {
		return absent{}, nil
	}
	search, err := d.checkSettings()
	if err != nil {
		return nil, err
	}
	s, id, err := d.resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	if s.lacksKey() {
		return nil, invalid("model %s/%s needs a key: set %s, or run \"lintel login %s\"", s.provider, id, s.preset.KeyVariables[0], s.provider)
	}
	found := d.learn(ctx, s, id)
	if found.server == "ollama" {
		if err := d.checkOllama(ctx, s); err != nil {
			return nil, err
		}
		s.Wire, found.traits = "ollama", d.ollamaTraits(ctx, s, id)
	}
	c := d.choose(s, found)
	if priced := c.traits.Price != nil || s.provider == "openrouter"; d.Settings.MaxCost > 0 && !priced && !s.preset.Flat && !s.nearby() {
		return nil, invalid("max_cost cannot be kept, since the price of %s is not known: set providers.%s.models.%s.price", c.name, s.provider, id)
	}
	if c.server == "" {
		c.search = search
	}
	return newClient(c, d.web("model")), nil
}

// Name gives the full name of the model that Open would open, or its refusal.
func (d Directory) Name(ctx context.Context, name string) (string, error) {
	m, err := d.Open(ctx, name)
	if err != nil {
		return "", err
	}
	return m.Info().Name, m.Close()
}

// checkSettings returns the kind of web search that they ask for, if any.
func (d Directory) checkSettings() (search string, err error) {
	search, ok := map[string]string{"": "", "disabled": "", "false": "", "cached": "cached", "live": "live", "true": "live"}[d.Settings.WebSearch]
	switch effort := d.Settings.Effort; {
	case !ok:
		return "", invalid("web_search is %q, not live, cached or disabled", d.Settings.WebSearch)
	case effort != "" && !slices.Contains(domain.Efforts, effort):
		return "", invalid("model_reasoning_effort is %q, not one of %s", effort, strings.Join(domain.Efforts, ", "))
	case d.Settings.ContextWindow < 0:
		return "", invalid("model_context_window must be positive")
	case d.Settings.MaxCost < 0:
		return "", invalid("max_cost must be positive, or 0 for no limit")
	}
	return search, nil
}

// resolve finds the service of a model, and its name there.
func (d Directory) resolve(ctx context.Context, name string) (*service, string, error) {
	stored, err := d.readLogin()
	if err != nil {
		return nil, "", err
	}
	usual := strings.TrimSpace(cmp.Or(d.Settings.Model, stored.Model))
	if name = cmp.Or(strings.TrimSpace(name), usual); name == "" {
		return d.pickDefault(ctx, stored)
	}
	provider, id, qualified := strings.Cut(name, "/")
	if qualified && (provider == "" || id == "") {
		return nil, "", invalid("model %q is not of the form provider/model", name)
	}
	if qualified {
		if s, err := d.service(provider, stored); s != nil || err != nil {
			return s, id, err
		}
	}
	switch {
	case d.Settings.OpenAIBaseURL != "":
		provider = "openai"
	case qualified:
		return nil, "", invalid("model %q: there is no provider %q. There are: %s", name, provider, strings.Join(d.names(stored), ", "))
	default:
		if provider = d.providerOf(ctx, name, usual, stored); provider == "" {
			return nil, "", invalid("no provider is known for the model %q: write it as provider/model, as \"lintel models\" does", name)
		}
	}
	s, err := d.service(provider, stored)
	if s == nil && err == nil {
		err = invalid("model %q: the provider %q has no base_url", name, provider)
	}
	return s, name, err
}

// providerOf finds the provider of a model's bare name.
func (d Directory) providerOf(ctx context.Context, id, usual string, stored login) string {
	own := d.ownNames(stored)
	for _, name := range own {
		if _, listed := d.Settings.Providers[name].Models[id]; listed {
			return name
		}
	}
	maker := ""
	for _, name := range d.names(stored) {
		if preset, _ := domain.PresetOf(name); preset.Family != "" && preset.Family == domain.FamilyOf(id) {
			if d.hasOwnKey(name, stored) {
				return name
			}
			maker = cmp.Or(maker, name)
		}
	}
	// The user's own gateway may serve any model, but one vendor does not serve another's.
	provider, _, _ := strings.Cut(usual, "/")
	if len(own) == 1 && !slices.Contains(own, provider) {
		provider = own[0]
	}
	if preset, _ := domain.PresetOf(provider); slices.Contains(own, provider) && (preset.BaseURL == "" || maker == "") {
		return provider
	}
	for _, offer := range d.survey(ctx, stored, (*service).nearby) {
		if slices.ContainsFunc(offer.models, func(m served) bool { return sameModel(m.id, id) }) {
			return offer.provider
		}
	}
	return maker
}

// pickDefault prefers a provider that the user has set up, then one whose key is in the environment,
// then a local server.
func (d Directory) pickDefault(ctx context.Context, stored login) (*service, string, error) {
	own := d.ownNames(stored)
	for _, name := range d.names(stored) {
		s, err := d.service(name, stored)
		switch {
		case err != nil:
			return nil, "", err
		case s == nil:
		case s.preset.Model != "" && d.hasOwnKey(name, stored):
			return s, s.preset.Model, nil
		case s.preset.Model == "" && slices.Contains(own, name):
			if models := d.offer(ctx, s).models; len(models) > 0 {
				return s, models[0].id, nil
			}
			// Going on could send to a vendor what was meant to stay here.
			return nil, "", invalid("no model is set, and the provider %q lists none: set model to %s/NAME in config.yaml", name, name)
		}
	}
	empty := ""
	for _, offer := range d.survey(ctx, stored, (*service).nearby) {
		if len(offer.models) > 0 {
			return offer.service, offer.models[0].id, nil
		} else if offer.ready && offer.preset.BaseURL == "" {
			empty = ", and " + offer.preset.Title + " is running but has none"
		}
	}
	return nil, "", invalid("no model is set%s. %s", empty, howToSet)
}

// hasOwnKey is false of a coding plan that has only the key of the plain API, which may not have bought it.
func (d Directory) hasOwnKey(name string, stored login) bool {
	s, err := d.service(name, stored)
	_, shared := domain.PresetOf(name)
	return err != nil || s != nil && !s.lacksKey() && !slices.Contains(shared, s.keySource)
}

// ownNames are the providers that the user has set up.
func (d Directory) ownNames(stored login) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(d.Settings.Providers)), maps.Keys(stored.Providers))
	slices.Sort(names)
	return slices.Compact(names)
}

// names are all providers, the user's own first.
func (d Directory) names(stored login) []string {
	names := d.ownNames(stored)
	if d.Settings.OpenAIBaseURL != "" {
		names = slices.Insert(slices.DeleteFunc(names, func(name string) bool { return name == "openai" }), 0, "openai")
	}
	for _, preset := range domain.Presets() {
		if !slices.Contains(names, preset.Name) {
			names = append(names, preset.Name)
		}
	}
	return names
}

// Keys lists every key that is known, whether or not it is in use.
func (d Directory) Keys() []string {
	keys := []string{d.variable(sdkKey)}
	for _, preset := range domain.Presets() {
		for _, variable := range preset.KeyVariables {
			keys = append(keys, d.variable(variable))
		}
	}
	for _, provider := range d.Settings.Providers {
		keys = append(keys, strings.TrimSpace(provider.APIKey))
	}
	stored, _ := d.readLogin() // Open reports a file that cannot be read
	for _, provider := range stored.Providers {
		keys = append(keys, provider.APIKey)
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return key == "" })
}

func (d Directory) variable(name string) string { return strings.TrimSpace(d.Getenv(name)) }

// web follows no redirect, since the key and the conversation would go along.
func (d Directory) web(why string) *http.Client {
	return &http.Client{Transport: d.Transport(why), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func invalid(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeInvalid, format, args...)
}
