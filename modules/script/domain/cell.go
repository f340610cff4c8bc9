// Package domain holds the rules of cells, of workflows' sources and of their journals.
package domain

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // the formats that providers take
	_ "image/jpeg"
	_ "image/png"
	"strings"
	"time"

	_ "golang.org/x/image/webp"

	"github.com/lintel/lintel/contracts/protocol"
)

// Pragma is what a cell's first line may ask for, after "// @exec:".
type Pragma struct {
	YieldMs   float64 `json:"yield_time_ms"`
	MaxTokens float64 `json:"max_output_tokens"`
}

// ReadPragma gives the zero Pragma for a cell that has none.
func ReadPragma(source string) (pragma Pragma, err error) {
	if strings.TrimSpace(source) == "" {
		return pragma, errors.New("the script is empty")
	}
	line, _, _ := strings.Cut(strings.TrimSpace(source), "\n")
	if options, ok := strings.CutPrefix(line, "// @exec:"); ok {
		if err := Strictly([]byte(options), &pragma); err != nil {
			return pragma, fmt.Errorf("the @exec line takes a JSON object with yield_time_ms and max_output_tokens: %w", err)
		}
	}
	return pragma, nil
}

// Strictly decodes a script's options, and refuses one that it does not know.
func Strictly(options []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(options))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// Milliseconds reads a script's number as a wait from 0 to limit.
func Milliseconds(ms float64, limit time.Duration) time.Duration {
	return time.Duration(max(0, min(ms*float64(time.Millisecond), float64(limit))))
}

// Budget leaves out the middle of a text of more than that many tokens, at four bytes each. With no budget,
// the text stays whole.
func Budget(text string, tokens float64) string {
	if tokens <= 0 || float64(len(text)) <= 4*tokens {
		return text
	}
	half := int(2 * tokens)
	head, tail := strings.ToValidUTF8(text[:half], ""), strings.ToValidUTF8(text[len(text)-half:], "")
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-len(head)-len(tail), tail)
}

// DataURL is how a script holds a picture.
func DataURL(picture protocol.Image) string {
	return "data:" + picture.MediaType + ";base64," + base64.StdEncoding.EncodeToString(picture.Data)
}

// ReadImage takes only what providers do, since a picture stays in the history.
func ReadImage(url string) (protocol.Image, error) {
	_, encoded, _ := strings.Cut(url, ";base64,")
	data, err := base64.StdEncoding.DecodeString(encoded)
	_, format, unreadable := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || unreadable != nil {
		return protocol.Image{}, errors.New("image() takes a PNG, JPEG, GIF or WebP picture as a base64 data: URL")
	}
	return protocol.Image{MediaType: "image/" + format, Data: data}, nil
}
