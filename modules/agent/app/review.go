package app

import (
	"context"
	"encoding/json"

	"github.com/lintel/lintel/contracts/protocol"
)

// review is a turn that calls the tool of that name. The server gives a detached review its thread first.
func (c *client) review(ctx context.Context, params protocol.ReviewStartParams) (protocol.ReviewStartResult, error) {
	if params.Delivery != "" && params.Delivery != "inline" {
		return protocol.ReviewStartResult{}, protocol.Errorf(protocol.CodeInvalid, "the delivery must be inline or, through the server, detached")
	}
	arguments, _ := json.Marshal(params.Target) // strings always encode
	started, err := protocol.Call(ctx, c, protocol.ThreadTool, protocol.ThreadToolParams{ThreadID: params.ThreadID, Tool: "review", Arguments: arguments})
	return protocol.ReviewStartResult{Turn: started.Turn, ReviewThreadID: params.ThreadID}, err
}
