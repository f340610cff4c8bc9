package protocol

// ModelList lists the models of the providers that are ready for use.
var ModelList = op[Place, Page[Model]]("model/list")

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
