package adapters

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// reading is content as a model can take it.
type reading struct {
	texts  []string
	images []protocol.Image
}

func convert(answer *sdk.CallToolResult) (result tools.Result, err error) {
	var r reading
	for _, content := range answer.Content {
		r.add(content)
	}
	if answer.StructuredContent != nil {
		if result.Value, err = json.Marshal(answer.StructuredContent); err != nil {
			return result, err
		}
		// A server should repeat its structured content as text, but some give only a caption.
		if text := strings.Join(r.texts, ""); len(result.Value) > 2*len(text) {
			r.texts = append(r.texts, string(result.Value))
		}
	}
	result.Text, result.Images, result.Failed = r.text(), r.images, answer.IsError
	return result, nil
}

func (r *reading) text() string {
	if len(r.texts) == 0 && len(r.images) > 0 {
		return "[an image]"
	}
	return cmp.Or(strings.Join(r.texts, "\n"), "[no content]")
}

func (r *reading) add(content sdk.Content) {
	switch content := content.(type) {
	case *sdk.TextContent:
		r.texts = append(r.texts, content.Text)
	case *sdk.ImageContent:
		r.data(content.MIMEType, content.Data)
	case *sdk.AudioContent:
		r.data(content.MIMEType, content.Data)
	case *sdk.ResourceLink:
		r.texts = append(r.texts, "Resource "+resourceLine(content.URI, content.Name, content.Description))
	case *sdk.EmbeddedResource:
		r.resource(content.Resource)
	}
}

func (r *reading) resource(contents *sdk.ResourceContents) {
	if contents == nil {
		return
	}
	r.texts = append(r.texts, "Resource "+contents.URI+":")
	if contents.Blob == nil {
		r.texts = append(r.texts, contents.Text)
	} else {
		r.data(contents.MIMEType, contents.Blob)
	}
}

// data goes by the bytes and not by their label, since a provider refuses a mislabelled image.
func (r *reading) data(label string, data []byte) {
	switch kind := http.DetectContentType(data); {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind):
		r.images = append(r.images, protocol.Image{MediaType: kind, Data: data})
	case strings.HasPrefix(kind, "text/") && utf8.Valid(data):
		r.texts = append(r.texts, string(data))
	default:
		r.texts = append(r.texts, fmt.Sprintf("[%d bytes of %s are left out]", len(data), cmp.Or(label, kind)))
	}
}

func resourceLine(uri, name, description string) string {
	return strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", uri, name, description), ": ")
}
