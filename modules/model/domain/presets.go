package domain

import (
	"slices"
	"strings"
)

// Family is the maker of a model, which decides what its requests may hold wherever it is served.
type Family string

// The families that the catalogue knows.
const (
	GPT      Family = "gpt"
	Claude   Family = "claude"
	GLM      Family = "glm"
	DeepSeek Family = "deepseek"
	Gemini   Family = "gemini"
)

// FamilyOf goes by a model's name, and gives "" for most open models.
func FamilyOf(id string) Family {
	id = plainName(id)
	first, _, _ := strings.Cut(id, "-")
	switch family := Family(first); {
	case strings.HasPrefix(id, "gpt-oss"):
		return ""
	case slices.Contains([]string{"o1", "o3", "o4", "codex"}, first):
		return GPT
	case slices.Contains([]Family{GPT, Claude, GLM, DeepSeek, Gemini}, family):
		return family
	}
	return ""
}

// Preset is a provider that needs no settings. One without a BaseURL is a local server.
type Preset struct {
	Name, Title, Wire, BaseURL string
	// KeyVariables may hold its key. URLVariable is where the vendor's own clients send that key, if it is set.
	KeyVariables []string
	URLVariable  string
	Family       Family
	Model        string
	// Flat says that tokens have no price, as in a subscription.
	Flat bool
}

// UsualServers is where local servers listen unless told otherwise, in the form of Settings.LocalServers.
const UsualServers = "ollama=http://127.0.0.1:11434,llamacpp=http://127.0.0.1:8080,lmstudio=http://127.0.0.1:1234,vllm=http://127.0.0.1:8000"

// Presets lists them in the order in which a default is chosen.
func Presets() []Preset {
	return []Preset{
		{"openai", "OpenAI", "responses", "https://api.openai.com/v1", []string{"OPENAI_API_KEY"}, "OPENAI_BASE_URL", GPT, "gpt-6.1-sol", false},
		{"anthropic", "Anthropic", "messages", "https://api.anthropic.com/v1", []string{"ANTHROPIC_API_KEY"}, "ANTHROPIC_BASE_URL", Claude, "claude-sonnet-5-5", false},
		{"zai-coding", "Z.ai coding plan", "messages", "https://api.z.ai/api/anthropic/v1", []string{"ZAI_CODING_API_KEY"}, "", GLM, "glm-5.3", true},
		{"zai", "Z.ai", "chat", "https://api.z.ai/api/paas/v4", []string{"ZAI_API_KEY"}, "", GLM, "glm-5.3", false},
		{"bigmodel-coding", "BigModel coding plan", "messages", "https://open.bigmodel.cn/api/anthropic/v1", []string{"BIGMODEL_CODING_API_KEY"}, "", GLM, "glm-5.3", true},
		{"bigmodel", "BigModel", "chat", "https://open.bigmodel.cn/api/paas/v4", []string{"BIGMODEL_API_KEY", "ZHIPU_API_KEY", "ZHIPUAI_API_KEY"}, "", GLM, "glm-5.3", false},
		{"openrouter", "OpenRouter", "chat", "https://openrouter.ai/api/v1", []string{"OPENROUTER_API_KEY"}, "", "", "anthropic/claude-sonnet-5.5", false},
		{"deepseek", "DeepSeek", "chat", "https://api.deepseek.com/v1", []string{"DEEPSEEK_API_KEY"}, "", DeepSeek, "deepseek-v4-pro", false},
		{"gemini", "Gemini", "chat", "https://generativelanguage.googleapis.com/v1beta/openai", []string{"GEMINI_API_KEY"}, "", Gemini, "gemini-4-argon", false},
		{Name: "ollama", Title: "Ollama", Flat: true},
		{Name: "llamacpp", Title: "llama.cpp", Flat: true},
		{Name: "lmstudio", Title: "LM Studio", Flat: true},
		{Name: "vllm", Title: "vLLM", Flat: true},
	}
}

// PresetOf finds a preset by name. A coding plan also takes the key of its vendor's plain API,
// since one key serves both.
func PresetOf(name string) (preset Preset, sharedKeys []string) {
	for _, p := range Presets() {
		switch name {
		case p.Name:
			preset = p
		case p.Name + "-coding":
			sharedKeys = p.KeyVariables
		}
	}
	return preset, sharedKeys
}
