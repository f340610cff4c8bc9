package protocol

// ReviewStart starts a turn of an idle thread in which a read-only reviewer looks at a change. The turn
// holds a Review item, and the thread's model learns of the findings.
var ReviewStart = op[ReviewStartParams, ReviewStartResult]("review/start")

// ReviewStartParams asks for a review.
type ReviewStartParams struct {
	ThreadID string       `json:"threadId"`
	Target   ReviewTarget `json:"target"`
	// Delivery is inline (the default), or detached for a turn of a new thread, which the client joins.
	Delivery string `json:"delivery,omitempty"`
}

// ReviewTarget says what to review.
type ReviewTarget struct {
	Type ReviewKind `json:"type"`
	// Branch belongs to ReviewBranch, Sha and Title to ReviewCommit, and Instructions to ReviewCustom.
	Branch       string `json:"branch,omitempty"`
	Sha          string `json:"sha,omitempty"`
	Title        string `json:"title,omitempty"`
	Instructions string `json:"instructions,omitempty"`
}

// ReviewKind is the type of a ReviewTarget.
type ReviewKind string

// The kinds of target.
const (
	ReviewUncommitted ReviewKind = "uncommittedChanges" // staged, unstaged and untracked
	ReviewBranch      ReviewKind = "baseBranch"         // all work since the fork from a branch, uncommitted work too
	ReviewCommit      ReviewKind = "commit"
	ReviewCustom      ReviewKind = "custom" // what the instructions say, with the uncommitted changes at hand
)

// ReviewStartResult names the turn of a review, and its thread.
type ReviewStartResult struct {
	Turn           Turn   `json:"turn"`
	ReviewThreadID string `json:"reviewThreadId"`
}

// ReviewBegun is the item that opens a review.
type ReviewBegun struct {
	// Subject says what is reviewed.
	Subject string `json:"review"`
}

// Review is the item that holds a review's result.
type Review struct {
	// Text is all the rest, as Markdown.
	Text    string `json:"review"`
	Summary string `json:"summary"`
	// Findings are ranked, the most urgent first.
	Findings []Finding `json:"findings"`
	// Architecture is missing where there is no policy.
	Architecture *ArchitectureChange `json:"architecture,omitempty"`
}

// Finding is one fault that a reviewer found.
type Finding struct {
	// Priority runs from 0, which must be mended at once, to 3, which is minor.
	Priority int    `json:"priority"`
	Title    string `json:"title"`
	Body     string `json:"body"`
	// File runs from the repository's root, with forward slashes. Line is 0 if the place that the reviewer
	// named does not exist.
	File string `json:"file"`
	Line int    `json:"line"`
	// Source is the text of that line.
	Source string `json:"source,omitempty"`
}
