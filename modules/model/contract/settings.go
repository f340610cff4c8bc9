package model

// Settings choose the model and say where providers are.
type Settings struct {
	// Model is provider/model, or a model's bare name.
	Model string `json:"model,omitempty"`
	// ContextWindow is the window in tokens of Model, and of any other model whose window is not known.
	ContextWindow int `json:"model_context_window,omitempty"`
	// Effort is the default of protocol.Setup's.
	Effort string `json:"model_reasoning_effort,omitempty"`
	// MaxCost ends a thread's turns once it has cost this many US dollars. 0 is no limit.
	MaxCost float64 `json:"max_cost,omitempty"`
	// WebSearch lets the provider search the web: live, cached or disabled (the default).
	WebSearch string `json:"web_search,omitempty"`
	// OpenAIBaseURL is the name under which OpenAI's SDK sets providers.openai.base_url.
	OpenAIBaseURL string `json:"openai_base_url,omitempty"`
	// LocalServers lists where to look for local servers, as name=URL with commas between, or is "none".
	LocalServers string              `json:"local_servers,omitempty"`
	Providers    map[string]Provider `json:"providers,omitempty"`
}

// Provider is one service that runs models. Under a preset's name, it replaces the parts that it sets.
type Provider struct {
	// Wire is the format that it speaks.
	Wire    string `json:"wire,omitempty"`
	BaseURL string `json:"base_url,omitempty"`
	APIKey  string `json:"api_key,omitempty"`
	// WebSocket carries the Responses wire over one connection, for as long as that works.
	WebSocket *bool `json:"websocket,omitempty"`
	// ExtraBody is merged into each request. A null removes the field of that name.
	ExtraBody map[string]any `json:"extra_body,omitempty"`
	// IdleTimeoutMs is how long the service may send no event before the attempt is given up.
	IdleTimeoutMs int `json:"stream_idle_timeout_ms,omitempty"`
	// Models replace what the catalogue says, by the provider's name for each model.
	Models map[string]Traits `json:"models,omitempty"`
}

// Traits are a model's limits, price and abilities. A part that is not set is not known.
type Traits struct {
	ContextWindow int    `json:"context_window,omitempty"`
	MaxOutput     int    `json:"max_output,omitempty"`
	Price         *Price `json:"price,omitempty"`
	// Efforts are the reasoning efforts that it takes. An empty list says that it takes none.
	Efforts []string `json:"efforts,omitempty"`
	Vision  *bool    `json:"vision,omitempty"`
	// Patches and CodeMode are as in protocol.Model. With Patches, the Responses wire offers tools as free text.
	Patches  *bool `json:"patches,omitempty"`
	CodeMode *bool `json:"code_mode,omitempty"`
}

// Price is in US dollars for a million tokens. A cache price of 0 means the price of input.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}
