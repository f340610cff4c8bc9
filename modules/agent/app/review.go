package app

import (
	"context"
	"encoding/json"

	"github.com/lintel/lintel/contracts/protocol"
)

// review is a turn that calls the tool of that name, in the given thread or in a new one like it.
func (c *client) review(ctx context.Context, params protocol.ReviewStartParams) (result protocol.ReviewStartResult, err error) {
	t, err := c.engine.thread(params.ThreadID)
	if err != nil {
		return result, err
	}
	switch result.ReviewThreadID = t.id; params.Delivery {
	case "", "inline":
	case "detached":
		info := t.info()
		if info.WorktreeOf != "" {
			return result, protocol.Errorf(protocol.CodeInvalid, "a thread in a worktree is reviewed inline, under its own settings")
		}
		opening := protocol.Opening{Setup: info.Setup, AddDirs: info.AddDirs, Unattended: !t.outlet.audience.attends()}
		opened, err := c.start(ctx, protocol.ThreadStartParams{Opening: opening, Ephemeral: info.Ephemeral})
		if err != nil {
			return result, err
		}
		result.ReviewThreadID = opened.Thread.ID
	default:
		return result, protocol.Errorf(protocol.CodeInvalid, "the delivery must be inline or detached")
	}
	arguments, _ := json.Marshal(params.Target) // strings always encode
	started, err := protocol.Call(ctx, c, protocol.ThreadTool, protocol.ThreadToolParams{ThreadID: result.ReviewThreadID, Tool: "review", Arguments: arguments})
	result.Turn = started.Turn
	return result, err
}
