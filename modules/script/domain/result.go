package domain

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Value is what a script gets from a nested call. A failure that has a value, such as a command's exit code,
// is for the script to look at.
func Value(result tools.Result) (protocol.JSON, error) {
	call, _ := result.Item.(protocol.McpToolCall)
	switch {
	case call.Result != nil:
		return mcpValue(result)
	case result.Value != nil:
		return result.Value, nil
	case result.Failed:
		return nil, errors.New(strings.TrimPrefix(result.Text, "Error: "))
	case len(result.Images) > 0:
		return json.Marshal(map[string]string{"image_url": DataURL(result.Images[0])})
	}
	return json.Marshal(result.Text)
}

// mcpValue has the shape of MCP's CallToolResult, which models expect.
func mcpValue(result tools.Result) (protocol.JSON, error) {
	content := []map[string]any{{"type": "text", "text": result.Text}}
	for _, picture := range result.Images {
		content = append(content, map[string]any{"type": "image", "data": picture.Data, "mimeType": picture.MediaType})
	}
	return json.Marshal(struct {
		Content    []map[string]any `json:"content"`
		Structured protocol.JSON    `json:"structuredContent,omitempty"`
		IsError    bool             `json:"isError"`
	}{content, result.Value, result.Failed})
}

// Plain shows a value: a string as it is, and anything else as JSON.
func Plain(value protocol.JSON) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
