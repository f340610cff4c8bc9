package adapters

import (
	"cmp"
	"context"
	"encoding/base64"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/contracts/protocol"
)

func describePrompt(server string, prompt *sdk.Prompt) protocol.McpPrompt {
	described := protocol.McpPrompt{Server: server, Name: prompt.Name, Description: cmp.Or(prompt.Description, prompt.Title)}
	for _, blank := range prompt.Arguments {
		if blank != nil {
			described.Arguments = append(described.Arguments, protocol.McpPromptArgument{Name: blank.Name, Description: blank.Description, Required: blank.Required})
		}
	}
	return described
}

func (p *pool) listPrompts(context.Context, protocol.ThreadRef) (protocol.Page[protocol.McpPrompt], error) {
	page := protocol.Page[protocol.McpPrompt]{Data: []protocol.McpPrompt{}}
	for _, s := range p.servers {
		if l := s.current(); l != nil && l.failure() == nil && l.offer.Load() != nil {
			page.Data = append(page.Data, l.offer.Load().prompts...)
		}
	}
	return page, nil
}

// getPrompt makes one input of all the prompt's messages: a server does not get to speak as the model.
func (p *pool) getPrompt(ctx context.Context, params protocol.McpPromptGetParams) (result protocol.McpPromptResult, _ error) {
	s, err := p.find(params.Server)
	if err != nil {
		return result, err
	}
	var answer *sdk.GetPromptResult
	err = s.use(ctx, p.Host, func(ctx context.Context, session *sdk.ClientSession) (err error) {
		answer, err = session.GetPrompt(ctx, &sdk.GetPromptParams{Name: params.Name, Arguments: params.Arguments})
		return err
	})
	if err != nil {
		return result, protocol.Errorf(protocol.CodeFailed, "get the prompt %q of %v", params.Name, err)
	}
	var r reading
	for _, message := range answer.Messages {
		if message == nil {
			continue
		} else if message.Role == "assistant" {
			r.texts = append(r.texts, "An example of your reply:")
		}
		r.add(message.Content)
	}
	result.Input = []protocol.Input{{Type: protocol.InputText, Text: p.Redact(r.text())}}
	for _, image := range r.images {
		result.Input = append(result.Input, protocol.Input{Type: protocol.InputImage, URL: "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)})
	}
	return result, nil
}
