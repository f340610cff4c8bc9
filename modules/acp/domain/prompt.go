// Package domain converts between Lintel's protocol and the Agent Client Protocol.
package domain

import (
	"fmt"
	"net/url"
	"strings"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
)

// Input is an editor's prompt as a turn takes it. A mention stands in the text where it was typed, and
// the contents that the editor sent with it follow.
func Input(prompt []wire.ContentBlock) ([]protocol.Input, error) {
	var text strings.Builder
	var attached []protocol.Input
	image := func(mediaType, data string) {
		attached = append(attached, protocol.Input{Type: protocol.InputImage, URL: "data:" + mediaType + ";base64," + data})
	}
	afterText := false
	for _, block := range prompt {
		switch {
		case block.Text != nil:
			if afterText {
				text.WriteString("\n")
			}
			text.WriteString(block.Text.Text)
		case block.Image != nil:
			image(block.Image.MimeType, block.Image.Data)
			continue
		case block.ResourceLink != nil:
			text.WriteString(mention(block.ResourceLink.Uri))
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			resource := block.Resource.Resource.TextResourceContents
			text.WriteString(mention(resource.Uri))
			attached = append(attached, protocol.Input{Type: protocol.InputText, Text: mention(resource.Uri) + ":\n" + fenced(resource.Text)})
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			resource := block.Resource.Resource.BlobResourceContents
			text.WriteString(mention(resource.Uri))
			if resource.MimeType != nil && strings.HasPrefix(*resource.MimeType, "image/") {
				image(*resource.MimeType, resource.Blob)
			}
		default:
			return nil, protocol.Errorf(protocol.CodeInvalid, "a prompt can hold text, images and files, but not audio")
		}
		afterText = block.Text != nil
	}
	return append([]protocol.Input{{Type: protocol.InputText, Text: text.String()}}, attached...), nil
}

// mention gives a local file by its path, which is what tools take. The fragment names a selection.
func mention(uri string) string {
	if parsed, err := url.Parse(uri); err == nil && parsed.Scheme == "file" && parsed.Host == "" {
		if uri = parsed.Path; len(uri) > 2 && uri[2] == ':' {
			uri = uri[1:] // a drive's letter
		}
		if parsed.Fragment != "" {
			uri += "#" + parsed.Fragment
		}
	}
	return "`" + uri + "`"
}

// fenced keeps text from being read as Markdown.
func fenced(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return fmt.Sprintf("%s\n%s\n%[1]s", strings.Repeat("`", longest+1), strings.TrimSuffix(text, "\n"))
}

// said is the reverse of Input, for one piece.
func said(input protocol.Input) wire.ContentBlock {
	if head, data, ok := strings.Cut(input.URL, ";base64,"); ok {
		return wire.ImageBlock(data, strings.TrimPrefix(head, "data:"))
	}
	if input.Type == protocol.InputText {
		return wire.TextBlock(input.Text)
	}
	return wire.TextBlock(strings.TrimSpace("(image) " + input.Path))
}
