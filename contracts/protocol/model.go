package protocol

// Operations on models and providers.
var (
	// ModelList lists the models of the providers that are ready for use.
	ModelList = op[Place, Page[Model]]("model/list")
	// ProviderList lists the presets, the providers in the settings and the local servers that answer.
	ProviderList = op[Place, Providers]("model/provider/list")
	// ProviderSet gives the list as it is afterwards.
	ProviderSet = op[ProviderSetParams, Providers]("model/provider/set")
	// ModelLocalStart starts llama-server, waits until it has loaded the model and makes that the user's default.
	ModelLocalStart = op[LocalStartParams, LocalModel]("model/local/start")
)

// Model is what is known of a model.
type Model struct {
	Name          string `json:"id"` // provider/model
	ContextWindow int    `json:"contextWindow"`
	// MaxOutput is the most tokens of one reply, or 0 if that is not known.
	MaxOutput int `json:"maxOutput,omitempty"`
	// Patches says that it is trained on apply_patch, and CodeMode that it is trained on exec.
	Patches  bool `json:"patches,omitempty"`
	CodeMode bool `json:"codeMode,omitempty"`
}

// Provider is a service that runs models.
type Provider struct {
	Name  string `json:"id"`
	Title string `json:"title"`
	// Ready says that it has its key, or is a local server that answers.
	Ready bool `json:"ready"`
	// KeyVariable is the environment variable that may hold its key. A local server has none.
	KeyVariable string `json:"keyVariable,omitempty"`
	// DefaultModel is provider/model, if there is one to suggest.
	DefaultModel string `json:"defaultModel,omitempty"`
}

// Providers is what there is to choose from.
type Providers struct {
	Data []Provider `json:"data"`
	// Model is the one that a new thread would get. If it is empty, a model has yet to be set up.
	Model string `json:"model,omitempty"`
	// LlamaServer says that llama-server is installed, so that ModelLocalStart can work.
	LlamaServer bool `json:"llamaServer"`
	// File is where ProviderSet has stored the provider. Like AssumedWindow, only that operation sets it.
	File string `json:"file,omitempty"`
	// AssumedWindow is the window that Model gets for want of a known one, if it is that provider's.
	AssumedWindow int `json:"assumedWindow,omitempty"`
}

// ProviderSetParams stores, for the user, the parts that are not empty.
type ProviderSetParams struct {
	Place
	// Provider is a preset's name or, with a BaseURL, any name.
	Provider string `json:"provider"`
	APIKey   string `json:"apiKey,omitempty"`
	BaseURL  string `json:"baseUrl,omitempty"`
	// Model, as the provider names it, becomes the user's default. If it is empty and the user has no
	// default yet, the provider's first model does.
	Model string `json:"model,omitempty"`
	// ContextWindow is Model's, in tokens. It holds where no other source gives one.
	ContextWindow int `json:"contextWindow,omitempty"`
}

// LocalStartParams names a model for llama-server.
type LocalStartParams struct {
	Place
	// Source is the path of a GGUF file, or a Hugging Face repository (owner/name[:quantization]) to download.
	Source string `json:"source"`
}

// LocalModel is a model that llama-server has loaded.
type LocalModel struct {
	Model Model `json:"model"`
	// PID is the server's process, which outlives Lintel.
	PID int `json:"pid"`
}
