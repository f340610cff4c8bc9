package adapters

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

// wire is one format of requests and streamed replies, for one thread.
type wire interface {
	// path follows the provider's base_url.
	path() string
	authorize(header http.Header, key string)
	encode(req model.Request) ([]byte, error)
	decoder(req model.Request, observe func(model.Progress)) decoder
}

// decoder assembles the reply to one attempt.
type decoder interface {
	// event takes one event's data, and says whether it was the last.
	event(data string) (last bool, err error)
	// whole says whether the model has finished, so that the stream may end here.
	whole() bool
	reply() (model.Reply, error)
}

// encodedHistory keeps the encoding of a thread's messages, so that a step pays only for new ones.
type encodedHistory struct {
	messages []*protocol.Message
	encoded  [][]byte
}

// update returns the encoding of each message. It is valid until the next call.
func (h *encodedHistory) update(history []*protocol.Message, convert func(*protocol.Message) any) ([][]byte, error) {
	same := 0
	for same < len(history) && same < len(h.messages) && history[same] == h.messages[same] {
		same++
	}
	clear(h.messages[same:])
	clear(h.encoded[same:])
	h.messages, h.encoded = h.messages[:same], h.encoded[:same]
	for _, message := range history[same:] {
		data, err := marshal(convert(message))
		if err != nil {
			return nil, err
		}
		h.messages, h.encoded = append(h.messages, message), append(h.encoded, data)
	}
	return h.encoded, nil
}

// withExtraBody returns a wire's fixed fields under the provider's extra_body, encoded. The wire
// itself must be the one to set the reserved fields.
func withExtraBody(fields map[string]any, c choice, reserved ...string) ([]byte, error) {
	for _, name := range reserved {
		if _, ok := c.ExtraBody[name]; ok {
			return nil, invalid("%s.extra_body may not set %q", c.key, name)
		}
	}
	maps.Copy(fields, c.ExtraBody)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	data, err := marshal(fields)
	if err != nil {
		return nil, invalid("%s.extra_body: %v", c.key, err)
	}
	return data, nil
}

// marshal leaves <, > and & as they are: source code is full of them, and each escape takes six bytes.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
