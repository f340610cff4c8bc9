package adapters

import (
	"bytes"
	"encoding/json"

	"github.com/lintel/lintel/modules/model/domain"
)

// joinDetails makes whole blocks of OpenRouter's streamed reasoning_details. A block's text comes in
// pieces and its signature in the last, and the signature holds only for the whole text.
func joinDetails(pieces []domain.Fields) []domain.Fields {
	var blocks []domain.Fields
	var open domain.Fields // a block of text that has no signature yet
	for _, piece := range pieces {
		isText := string(piece["type"]) == `"reasoning.text"`
		if open == nil || !isText || !bytes.Equal(open["index"], piece["index"]) {
			blocks, open = append(blocks, piece), piece
		} else {
			for name, value := range piece {
				switch have := open[name]; {
				case !hasText(have):
					open[name] = value
				case name == "text" && hasText(value):
					open[name] = append(have[:len(have)-1], value[1:]...) // two JSON strings as one
				}
			}
		}
		if !isText || hasText(open["signature"]) {
			open = nil
		}
	}
	return blocks
}

func hasText(value json.RawMessage) bool { return len(value) > len(`""`) && value[0] == '"' }
