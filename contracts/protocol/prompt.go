package protocol

// SkillsList lists the skills that a thread in a folder would have.
var SkillsList = op[Place, Page[Skill]]("skills/list")

// Skill is a set of instructions that is loaded on use.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"`
	// Explicit says that only the user can call it up, with $name.
	Explicit bool `json:"explicit,omitempty"`
}

// Context is what fills a thread's context window.
type Context struct {
	Sections []ContextSection `json:"sections"`
	// TokenUsage is as of the last reply.
	TokenUsage TokenUsage `json:"tokenUsage"`
}

// ContextSection is one named part of a request.
type ContextSection struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
	// Tokens is an estimate.
	Tokens int `json:"tokens"`
	// Stable says that it is fixed for the thread.
	Stable bool `json:"stable,omitempty"`
}
