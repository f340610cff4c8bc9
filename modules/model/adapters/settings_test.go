package adapters_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

func TestBadSettings(t *testing.T) {
	const address = "http://model.invalid/v1"
	for _, c := range []struct {
		name     string
		provider model.Provider
		want     string
	}{
		{"a/", model.Provider{}, "not of the form provider/model"},
		{"b/m", model.Provider{}, `no provider "b". There are: a, openai`},
		{"anthropic/claude-opus-5", model.Provider{}, "set ANTHROPIC_API_KEY"},
		{"a/m", model.Provider{BaseURL: address, APIKey: "sk-ant-oat01-x"}, "subscription token"},
		{"a/m", model.Provider{}, "providers.a.base_url"},
		{"a/m", model.Provider{BaseURL: "model.invalid:80/v1?key=" + key}, "providers.a.base_url"},
		{"a/m", model.Provider{BaseURL: address, Wire: "smoke"}, "providers.a.wire"},
		{"a/m", model.Provider{BaseURL: address, APIKey: key + "\nmore"}, "providers.a.api_key"},
		{"a/m", model.Provider{BaseURL: address, IdleTimeoutMs: -1}, "providers.a.stream_idle_timeout_ms"},
		{"a/m", model.Provider{BaseURL: address, Models: map[string]model.Traits{"m": {Price: &model.Price{Input: -1}}}}, "providers.a.models.m.price"},
		{"a/m", model.Provider{BaseURL: address, ExtraBody: map[string]any{"stream": false}}, `providers.a.extra_body may not set "stream"`},
	} {
		_, err := directory(t, model.Settings{Providers: map[string]model.Provider{"a": c.provider}}).Open(t.Context(), c.name)
		refusal, ok := errors.AsType[*protocol.Error](err)
		if !ok || refusal.Code != protocol.CodeInvalid || !strings.Contains(refusal.Message, c.want) || strings.Contains(refusal.Message, key) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestANegativeSpendingLimitIsRefused(t *testing.T) {
	settings := model.Settings{MaxCost: -1, Providers: map[string]model.Provider{"a": {BaseURL: "http://model.invalid/v1"}}}
	if _, err := directory(t, settings).Open(t.Context(), "a/m"); err == nil || !strings.Contains(err.Error(), "max_cost must be positive") {
		t.Errorf("got %v", err)
	}
}
