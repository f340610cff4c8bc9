package adapters

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const (
	// askTime bounds what a start may lose to a local server that is slow to describe itself.
	askTime     = 500 * time.Millisecond
	listTime    = 5 * time.Second
	windowsFile = "windows.json"
)

// served is a model as its server describes it.
type served struct {
	id     string
	window int    // as loaded, or 0
	server string // as in choice
	traits model.Traits
}

// localServers gives the base URL of each place to look, by provider.
func (d Directory) localServers() (map[string]string, error) {
	servers := map[string]string{}
	for _, pair := range strings.FieldsFunc(d.Settings.LocalServers, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		name, address, _ := strings.Cut(pair, "=")
		if pair == "none" {
			continue
		}
		if !slices.Contains([]string{"ollama", "llamacpp", "lmstudio", "vllm"}, name) || !strings.Contains(address, "://") {
			return nil, invalid("local_servers must be none, or a list such as ollama=http://127.0.0.1:11434,vllm=http://127.0.0.1:8000; llamacpp and lmstudio are the other names")
		}
		servers[name] = strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1") + "/v1"
	}
	return servers, nil
}

// ask reads a JSON answer from a service, and says whether there was one. With a body it posts.
func (d Directory) ask(ctx context.Context, s *service, at *url.URL, body, into any) bool {
	method, data := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		data, _ = marshal(body) // only strings
	}
	request, err := http.NewRequestWithContext(ctx, method, at.String(), bytes.NewReader(data))
	if err != nil {
		return false
	}
	request.Header = s.header("")
	response, err := d.web("model list").Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxEvent))
	return err == nil && response.StatusCode == http.StatusOK && json.Unmarshal(answer, into) == nil
}

// own returns the address of a path in a local server's own API, which lies beside /v1.
func (s *service) own(path string) *url.URL {
	address := *s.base
	address.Path, address.RawPath = strings.TrimSuffix(address.Path, "/v1")+path, ""
	return &address
}

// list asks a service for the models that it runs, the loaded ones first. It says whether the service answered.
func (d Directory) list(ctx context.Context, s *service) (models []served, ok bool) {
	var list struct {
		Data []struct {
			ID      string `json:"id"`
			Owner   string `json:"owned_by"`
			VLLM    int    `json:"max_model_len"`
			Gateway int    `json:"context_length"`
		} `json:"data"`
	}
	if !d.ask(ctx, s, s.at("/models"), nil, &list) {
		return nil, false
	}
	for _, m := range list.Data {
		if m.ID != "" && !strings.Contains(m.ID, "embed") && !strings.ContainsFunc(m.ID, unicode.IsControl) {
			models = append(models, served{id: m.ID, window: max(0, m.VLLM, m.Gateway)})
		}
	}
	if len(models) == 0 || !s.nearby() && s.provider != "ollama" && s.Wire != "ollama" {
		return models, true
	}
	server, windows := d.loaded(ctx, s, list.Data[0].Owner)
	for i, m := range models {
		models[i].server, models[i].window = server, max(0, cmp.Or(windows[m.id], windows[""], m.window))
	}
	slices.SortStableFunc(models, func(a, b served) int { return min(b.window, 1) - min(a.window, 1) })
	return slices.DeleteFunc(models, inCloud), true
}

// loaded tells the kind of server by the owner that it gives its models, and asks it for their
// windows. The window under "" is that of every model.
func (d Directory) loaded(ctx context.Context, s *service, owner string) (server string, windows map[string]int) {
	var answer struct {
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Data []struct {
			ID     string `json:"id"`
			Window int    `json:"loaded_context_length"`
		} `json:"data"`
		Models []struct {
			Name   string `json:"name"`
			Window int    `json:"context_length"`
		} `json:"models"`
	}
	windows = map[string]int{}
	switch {
	case owner == "vllm":
		server = "vllm"
	case owner == "llamacpp":
		d.ask(ctx, s, s.own("/props"), nil, &answer)
		server, windows[""] = "llamacpp", answer.Settings.Window
	case owner == "organization_owner":
		d.ask(ctx, s, s.own("/api/v0/models"), nil, &answer)
		server = "lmstudio"
		for _, m := range answer.Data {
			windows[m.ID] = m.Window
		}
	case d.ask(ctx, s, s.own("/api/ps"), nil, &answer) && answer.Models != nil:
		server = "ollama"
		for _, m := range answer.Models {
			windows[m.Name] = m.Window
			windows[strings.TrimSuffix(m.Name, ":latest")] = windows[m.Name]
		}
	}
	return server, windows
}

func sameModel(listed, id string) bool { return listed == id || listed == id+":latest" }

// learn asks a nearby server about a model. What it said last time stands in while it is slow or
// has not loaded the model.
func (d Directory) learn(ctx context.Context, s *service, id string) served {
	found := served{id: id}
	if s.preset.Name != "" && s.preset.BaseURL == "" {
		found.server = s.preset.Name
	} else if s.Wire == "ollama" || s.base.Port() == "11434" {
		found.server = "ollama"
	}
	stated := s.stated(id).ContextWindow > 0 || d.Settings.ContextWindow > 0 && d.isSettingsModel(s, id)
	closed := slices.Contains([]domain.Family{domain.GPT, domain.Claude, domain.Gemini}, domain.FamilyOf(id)) // so the server is a proxy
	if found.server == "" && (stated || closed || !s.nearby() || s.preset.Name != "") {
		return found
	}
	asking, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	models, _ := d.list(asking, s)
	for _, m := range models {
		if found.server = cmp.Or(m.server, found.server); sameModel(m.id, id) || m.server == "llamacpp" && len(models) == 1 {
			found.window = m.window // llama.cpp serves its one model under any name
		}
	}
	if found.server == "ollama" {
		s.spreadOptions()
	}
	remembered, key := map[string]int{}, s.base.Host+" "+id
	_ = d.readFile(windowsFile, &remembered) // it is only a cache
	found.window = max(0, cmp.Or(found.window, remembered[key]))
	if found.window == 0 && found.server == "ollama" && s.stated(id).ContextWindow == 0 {
		found.window = d.ollamaWindow(ctx, s, id)
	}
	if found.window != remembered[key] && remembered != nil {
		remembered[key] = found.window
		_ = d.writeFile(windowsFile, remembered)
	}
	return found
}
