package adapters

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	model "github.com/lintel/lintel/modules/model/contract"
)

const (
	loadTime = 5 * time.Minute
	// oldestOllama is the first that can be told not to cut a prompt.
	oldestOllama = "0.12.6"
)

func (d Directory) checkOllama(ctx context.Context, s *service) error {
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	var answer struct {
		Version string `json:"version"`
	}
	const fromSource = "0.0.0"
	if d.ask(ctx, s, s.own("/api/version"), nil, &answer) && answer.Version != fromSource &&
		semver.IsValid("v"+answer.Version) && semver.Compare("v"+answer.Version, "v"+oldestOllama) < 0 {
		return invalid("Ollama %s drops the start of a long conversation without saying so: upgrade it to %s or later", answer.Version, oldestOllama)
	}
	return nil
}

// spreadOptions takes an extra_body in Ollama's own form, which would otherwise replace the options that Lintel sets.
func (s *service) spreadOptions() {
	if options, ok := s.ExtraBody["options"].(map[string]any); ok {
		s.ExtraBody = maps.Clone(s.ExtraBody)
		delete(s.ExtraBody, "options")
		maps.Copy(s.ExtraBody, options)
	}
}

// inCloud says that Ollama would pass the model's requests on to its own service.
func inCloud(m served) bool {
	return m.server == "ollama" && (strings.HasSuffix(m.id, ":cloud") || strings.HasSuffix(m.id, "-cloud"))
}

// ollamaAbilities gives nil if it cannot tell.
func (d Directory) ollamaAbilities(ctx context.Context, s *service, id string) []string {
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	var answer struct {
		Capabilities []string `json:"capabilities"`
	}
	d.ask(ctx, s, s.own("/api/show"), object{"model": id}, &answer)
	return answer.Capabilities
}

// ollamaTraits are needed because Ollama ignores images that a model cannot see, and refuses an
// effort for one that cannot think.
func (d Directory) ollamaTraits(ctx context.Context, s *service, id string) model.Traits {
	traits := model.Traits{Efforts: []string{"none", "low", "medium", "high"}}
	if abilities := d.ollamaAbilities(ctx, s, id); abilities != nil {
		traits.Vision = new(slices.Contains(abilities, "vision"))
		if !slices.Contains(abilities, "thinking") {
			traits.Efforts = []string{}
		}
	}
	return traits
}

// leadWithCaller moves the first model that can call tools to the front, since no other can do the work.
func (d Directory) leadWithCaller(ctx context.Context, s *service, models []served) {
	for i, m := range models {
		if abilities := d.ollamaAbilities(ctx, s, m.id); abilities == nil || slices.Contains(abilities, "tools") {
			copy(models[1:], models[:i])
			models[0] = m
			return
		}
	}
}

// ollamaWindow loads the model, since only then is its window settled. It gives 0 if it cannot tell.
func (d Directory) ollamaWindow(ctx context.Context, s *service, id string) int {
	ctx, cancel := context.WithTimeout(ctx, loadTime)
	defer cancel()
	// With another shift than the requests', the first of them would load the model again.
	if !d.ask(ctx, s, s.own("/api/generate"), object{"model": id, "stream": false, "shift": false}, new(any)) {
		return 0
	}
	_, windows := d.loaded(ctx, s, "")
	return windows[id]
}
