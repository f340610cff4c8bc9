package adapters

import (
	"context"

	"github.com/lintel/lintel/modules/model/app"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

// bytesPerToken errs low, since a needless compaction is better than a lost prompt.
const bytesPerToken = 3

// cutGuard stands before Ollama, which cuts a prompt that is too long and reports no error.
type cutGuard struct {
	// ask gives the loaded window, which changes when the model is loaded again, or 0.
	ask func(context.Context) int
	// size is that of the last request in bytes, and tokens is what the server counted in it.
	size, tokens int
}

func (g *cutGuard) around(attempt app.Attempt) app.Attempt {
	return func(ctx context.Context, req model.Request, observe func(model.Progress), alive func()) (model.Reply, error) {
		window, size := g.ask(ctx), promptSize(req)
		if window == 0 {
			return attempt(ctx, req, observe, alive)
		}
		cut := domain.Faultf(domain.Overflow, "Ollama has loaded it with %d tokens and would cut the prompt; raise OLLAMA_CONTEXT_LENGTH", window)
		if size < g.size || g.tokens == 0 {
			g.size, g.tokens = 0, 0
		}
		if g.tokens+(size-g.size)/bytesPerToken > window {
			return model.Reply{}, cut
		}
		reply, err := attempt(ctx, req, observe, alive)
		if err != nil {
			return reply, err
		}
		if reply.Usage.InputTokens >= window-1 {
			return model.Reply{}, cut
		}
		g.size, g.tokens = size, reply.Usage.InputTokens
		return reply, nil
	}
}

func promptSize(req model.Request) int {
	size := len(req.System)
	for _, tool := range req.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	for _, message := range req.History {
		size += len(message.Text) + len(message.Reasoning)
		for _, call := range message.Calls {
			size += len(call.Arguments)
		}
	}
	return size
}
