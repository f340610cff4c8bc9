package adapters

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

type object = map[string]any

// wire is one format of requests and streamed replies, for one thread.
type wire interface {
	// path follows the provider's base_url.
	path() string
	// holdsTo says whether the server can hold a reply to the request's OutputSchema and still call tools.
	holdsTo(req model.Request) bool
	// fields are the request's small fields, which are encoded anew each time.
	fields(req model.Request, quirks domain.Quirk) object
	// head gives the fields that hold the system prompt and the tools, and the items that come before the history.
	head(system string, tools []protocol.ToolSpec) (fields object, items []any)
	// items encodes a message that is already fit for the model, after at least one entry.
	// Those in later wait until the batch of tool results has ended.
	items(m protocol.Message, before []entry) (now, later []any)
	// join appends the last field of the body, which holds the entries.
	join(body net.Buffers, entries []entry, quirks domain.Quirk) net.Buffers
	decoder(d draft) decoder
}

// decoder assembles the reply to one attempt.
type decoder interface {
	// event takes one event's data, and says whether it was the last.
	event(data []byte) (last bool, err error)
	// whole says whether the model has finished, so that the stream may end here.
	whole() bool
	reply() (model.Reply, error)
	// excess refuses a reply that holds too much already.
	excess() error
}

// draft is what every wire's decoder gathers.
type draft struct {
	name    string // provider/model
	req     model.Request
	prefix  uint32 // the checksum of the request
	observe func(model.Progress)

	text, reasoning []byte
	// held is the bytes of all else that the decoder keeps, and parts counts its calls, blocks or items.
	held, parts int
}

// A model's longest reply has a few hundred thousand tokens. One that goes past these will never end.
const (
	maxReply = 32 << 20
	maxParts = 10_000
)

func (d *draft) excess() error {
	if len(d.text)+len(d.reasoning)+d.held > maxReply || d.parts > maxParts {
		return domain.Faultf(domain.Refused, "the reply has more than %d MiB, or more than %d parts", maxReply>>20, maxParts)
	}
	return nil
}

// hold counts fields that are kept, with what each costs beside its text.
func (d *draft) hold(fields domain.Fields) {
	for name, value := range fields {
		d.held += 64 + len(name) + len(value)
	}
}

func (d *draft) say(text string) {
	if text != "" {
		d.text = append(d.text, text...)
		d.observe(model.Progress{Text: text})
	}
}

func (d *draft) think(text string) {
	if text != "" {
		d.reasoning = append(d.reasoning, text...)
		d.observe(model.Progress{Reasoning: text})
	}
}

// message returns the reply so far. native is nil if the provider needs nothing back.
func (d *draft) message(calls []protocol.ToolCall, native any) (*protocol.Message, error) {
	message := &protocol.Message{Role: protocol.RoleAssistant, Text: string(d.text), Reasoning: string(d.reasoning), Calls: calls}
	if native == nil {
		return message, nil
	}
	data, err := marshal(native)
	message.Native = &protocol.Native{Model: d.name, Data: bytes.ToValidUTF8(data, []byte("\uFFFD"))}
	return message, err
}

// nativeOf gives nothing if another wire wrote the data.
func nativeOf[T any](m protocol.Message) T {
	var native, none T
	if m.Native == nil || json.Unmarshal(m.Native.Data, &native) != nil {
		return none
	}
	return native
}

// textOf gives the value of a field that holds a string.
func textOf(fields domain.Fields, name string) (text string) {
	_ = json.Unmarshal(fields[name], &text) // any other value counts as none
	return text
}

func quoted(text string) json.RawMessage {
	data, _ := marshal(text) // a string always encodes
	return data
}

// argumentsOf replaces broken arguments: servers parse past ones, and would refuse every later request.
func argumentsOf(call protocol.ToolCall) string {
	if arguments := strings.TrimSpace(call.Arguments); strings.HasPrefix(arguments, "{") && json.Valid([]byte(arguments)) {
		return strings.ToValidUTF8(arguments, "\uFFFD")
	}
	return "{}"
}

// imageOfCall heads the user's message that carries a tool's image, where the tool's own can hold only text.
func imageOfCall(id string) string { return "The result of call " + id + " has this image." }

func dataURL(image protocol.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// marshal leaves <, > and & as they are: source code is full of them, and each escape takes six bytes.
func marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

func filtered() *domain.Fault {
	return domain.Faultf(domain.Refused, "the provider's content filter stopped the reply")
}
