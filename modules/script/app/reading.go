package app

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// maxRead is the most bytes of one file that a script gets.
const maxRead = 4 << 20

// readOn fetches the parts that follow the first result of read_file. A model sees that a file goes on; a script
// would take the first part for the whole.
func (c *caller) readOn(ctx context.Context, arguments, value protocol.JSON) (protocol.JSON, error) {
	var read struct {
		Path   string `json:"path"`
		Offset int    `json:"offset"`
		Limit  int    `json:"limit,omitempty"`
	}
	var part string
	if json.Unmarshal(arguments, &read) != nil || json.Unmarshal(value, &part) != nil {
		return value, nil // a picture
	}
	var whole strings.Builder
	for first := max(read.Offset, 1); ; {
		end, next := strings.LastIndexByte(part, '\n')+1, 0
		if _, err := fmt.Sscanf(part[end:], "[more follows: read again with offset %d]", &next); err != nil || next <= read.Offset {
			return json.Marshal(whole.String() + part)
		}
		if whole.WriteString(part[:end]); whole.Len() > maxRead {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB; read it in parts with offset and limit", read.Path, maxRead>>20)
		}
		if read.Limit > 0 {
			if read.Limit -= next - first; read.Limit <= 0 {
				return json.Marshal(whole.String())
			}
		}
		read.Offset, first = next, next
		arguments, _ = json.Marshal(read) // text and numbers always encode
		value, err := c.call(ctx, "read_file", arguments)
		if err == nil {
			err = json.Unmarshal(value, &part)
		}
		if err != nil {
			return nil, err
		}
	}
}
