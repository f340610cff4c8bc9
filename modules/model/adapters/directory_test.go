package adapters_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/model/adapters"
	model "github.com/lintel/lintel/modules/model/contract"
)

// destination says where a request would go and with which key. Nothing is sent.
func destination(t *testing.T, d adapters.Directory, name string) (got string) {
	d.Transport = func(string) http.RoundTripper {
		return transport(func(r *http.Request) (*http.Response, error) {
			got = strings.TrimSpace(r.URL.String() + " " + r.Header.Get("X-Api-Key") + strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer"))
			return &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody}, nil
		})
	}
	m, err := d.Open(t.Context(), name)
	if err != nil {
		return err.Error()
	}
	defer m.Close()
	if _, err := m.Stream(t.Context(), ask(), func(model.Progress) {}); err == nil {
		t.Error("a refused key is no error")
	}
	return m.Info().Name + " " + strings.Join(strings.Fields(got), " ")
}

func TestAKeyFindsItsProviderAndGoesNowhereElse(t *testing.T) {
	const other = "https://other.example/v1"
	moved := model.Settings{Providers: map[string]model.Provider{"openai": {BaseURL: other}}}
	gateway := model.Settings{Model: "own/m", Providers: map[string]model.Provider{"own": {BaseURL: other}}}
	for _, c := range []struct {
		settings            model.Settings
		name, environ, want string
	}{
		{environ: "", want: "no model is set"},
		{environ: "OPENAI_API_KEY k", want: "openai/gpt-6.1-sol https://api.openai.com/v1/responses k"},
		{environ: "ANTHROPIC_API_KEY sk-ant-k", want: "anthropic/claude-sonnet-5-5 https://api.anthropic.com/v1/messages sk-ant-k"},
		{environ: "ZAI_API_KEY k", want: "zai/glm-5.3 https://api.z.ai/api/paas/v4/chat/completions k"},
		{environ: "ZAI_API_KEY k", name: "zai-coding/glm-5", want: "zai-coding/glm-5 https://api.z.ai/api/anthropic/v1/messages k k"},
		{environ: "ZHIPU_API_KEY k", name: "glm-5", want: "bigmodel/glm-5 https://open.bigmodel.cn/api/paas/v4/chat/completions k"},
		{environ: "OPENROUTER_API_KEY k", want: "https://openrouter.ai/api/v1/chat/completions k"},
		{environ: "DEEPSEEK_API_KEY k", want: "https://api.deepseek.com/v1/chat/completions k"},
		{environ: "GEMINI_API_KEY k", want: "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions k"},
		{environ: "OPENAI_API_KEY o ANTHROPIC_API_KEY sk-ant-k", name: "claude-new", want: "anthropic/claude-new https://api.anthropic.com/v1/messages sk-ant-k"},
		{environ: "OPENAI_API_KEY o", name: "claude-new", want: "set ANTHROPIC_API_KEY"},
		{environ: "OPENAI_API_KEY o", name: "mystery", want: "no provider is known"},
		{environ: "OPENAI_API_KEY k OPENAI_BASE_URL " + other, want: other + "/responses k"},
		{environ: "ANTHROPIC_API_KEY k ANTHROPIC_BASE_URL https://other.example", want: other + "/messages k k"},
		{moved, "gpt-5", "OPENAI_API_KEY k CODEX_API_KEY c", other + "/responses$"},
		{model.Settings{OpenAIBaseURL: other}, "org/any", "OPENAI_API_KEY k CODEX_API_KEY c", "openai/org/any " + other + "/responses c"},
		{model.Settings{OpenAIBaseURL: other}, "", "OPENAI_API_KEY k", other + "/responses$"},
		{model.Settings{MaxCost: 5}, "gpt-7", "OPENAI_API_KEY k", "max_cost cannot be kept"},
		{gateway, "gpt-5", "", "own/gpt-5 " + other + "/chat/completions$"},
	} {
		if got := destination(t, directory(t, c.settings, strings.Fields(c.environ)...), c.name); !strings.Contains(got+"$", c.want) {
			t.Errorf("%s with %s: got %s, want %s", c.name, c.environ, got, c.want)
		}
	}
}

func TestSetUpTellsOfAnUnknownWindowAndKeepsAStatedOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		d, set := directory(t, model.Settings{}), protocol.ProviderSetParams{Provider: "own", BaseURL: server.URL, Model: "own/coder"}
		if list, err := d.SetUp(t.Context(), set); err != nil || list.AssumedWindow != 128_000 || filepath.Base(list.File) != "auth.json" {
			t.Errorf("got %+v, %v", list, err)
		}
		set.ContextWindow = 32
		if _, err := d.SetUp(t.Context(), set); err == nil {
			t.Error("a window of 32 tokens was taken")
		}
		set.ContextWindow = 32_000
		if list, err := d.SetUp(t.Context(), set); err != nil || list.AssumedWindow != 0 {
			t.Errorf("got %+v, %v", list, err)
		}
		opened, err := d.Open(t.Context(), "")
		if err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
		if got := opened.Info(); got.ContextWindow != 32_000 {
			t.Errorf("opened %+v", got)
		}
	})
}

func TestAStoredKeyStaysWithItsAddress(t *testing.T) {
	d := directory(t, model.Settings{}, "GEMINI_API_KEY", "g")
	if err := d.Set(t.Context(), protocol.ProviderSetParams{Provider: "deepseek", APIKey: " stored\r\n"}); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(d.Home, "auth.json")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	if got := destination(t, d, ""); !strings.HasSuffix(got, "api.deepseek.com/v1/chat/completions stored") || !slices.Equal(d.Keys(), []string{"g", "stored"}) {
		t.Errorf("got %s, and the keys are %q", got, d.Keys())
	}
	list, err := d.Providers(t.Context())
	if err != nil || list.Model != "deepseek/deepseek-v4-pro" || !list.Data[0].Ready || list.Data[1].Ready || list.Data[1].KeyVariable != "OPENAI_API_KEY" {
		t.Errorf("got %+v, %v", list, err)
	}
	d.Settings.Providers = map[string]model.Provider{"deepseek": {BaseURL: "https://other.example/v1"}}
	if got := destination(t, d, ""); strings.Contains(got, "stored") {
		t.Errorf("got %s", got)
	}
}

// local answers by path.
func local(t *testing.T, answer func(path string) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body := answer(r.URL.Path); body != "" {
			_, _ = io.WriteString(w, body)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestLocalServersAreFoundWithTheirLoadedWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, answers := range map[string]map[string]string{
			"vllm":     {"/v1/models": `{"data":[{"id":"m","owned_by":"vllm","max_model_len":9000}]}`},
			"llamacpp": {"/v1/models": `{"data":[{"id":"m","owned_by":"llamacpp"}]}`, "/props": `{"default_generation_settings":{"n_ctx":9000}}`},
			"lmstudio": {
				"/v1/models":     `{"data":[{"id":"idle","owned_by":"organization_owner"},{"id":"m"}]}`,
				"/api/v0/models": `{"data":[{"id":"m","max_context_length":99000,"loaded_context_length":9000}]}`,
			},
			"ollama": {
				"/v1/models": `{"data":[{"id":"nomic-embed-text","owned_by":"library"},{"id":"idle"},{"id":"m"}]}`,
				"/api/ps":    `{"models":[{"name":"m:latest","context_length":9000}]}`,
			},
		} {
			var down atomic.Bool
			address := local(t, func(path string) string { return map[bool]string{false: answers[path]}[down.Load()] })
			if got := mustOpen(t, directory(t, model.Settings{LocalServers: name + "=" + address}), "").Info(); got.Name != name+"/m" || got.ContextWindow != 9000 {
				t.Errorf("found %+v", got)
			}
			own := directory(t, model.Settings{Providers: map[string]model.Provider{"own": {BaseURL: address + "/v1"}}})
			for _, when := range []string{"asked", "remembered"} {
				if got := mustOpen(t, own, "own/m").Info(); got.ContextWindow != 9000 {
					t.Errorf("%s, %s: %+v", name, when, got)
				}
				down.Store(true)
			}
		}
	})
}

func TestTheCatalogueAndItsOverrides(t *testing.T) {
	own := model.Provider{BaseURL: "https://gateway.example/v1", Models: map[string]model.Traits{"gpt-5": {ContextWindow: 50_000, CodeMode: new(true)}}}
	d := directory(t, model.Settings{Providers: map[string]model.Provider{"own": own}})
	for id, want := range map[string]string{
		"unknown": "128000 false false", "gpt-5": "50000 true true", "gpt-6.9-new": "272000 true true",
		"anthropic/claude-sonnet-5.5": "1000000 false false", "claude-haiku-4-5-20251001": "200000 false false",
	} {
		if got := mustOpen(t, d, "own/"+id).Info(); fmt.Sprint(got.ContextWindow, got.Patches, got.CodeMode) != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
