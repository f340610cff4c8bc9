package protocol

// Operations on a repository's own settings, which do nothing until a person trusts them.
var (
	TrustRead = op[Place, Trust]("trust/read")
	// TrustGive gives CodeConflict if the content is no longer the one that was read. It holds for
	// threads that are opened afterwards.
	TrustGive = op[TrustGiveParams, Empty]("trust/give")
)

// Trust is what awaits a person's yes in a folder.
type Trust struct {
	Root string `json:"root"`
	// Files lead from Root. There are none if the repository brings none, or they are trusted.
	Files []File `json:"files,omitempty"`
	// Lapsed says why settings that were trusted no longer apply. While it is set, no thread opens in the folder.
	Lapsed string `json:"lapsed,omitempty"`
	// Digest names exactly this root and content.
	Digest string `json:"digest,omitempty"`
}

// TrustGiveParams is a person's yes to what TrustRead showed.
type TrustGiveParams struct {
	Place
	Digest string `json:"digest"`
}
