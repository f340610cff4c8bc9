package adapters

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const maxToolName = 64

// transcript keeps a thread's requests in encoded form, so that a step pays only for its new
// messages. A body is a list of those pieces, and is never copied into one.
type transcript struct {
	*choice
	wire wire

	mu     sync.Mutex
	system string
	tools  []protocol.ToolSpec
	head   []byte            // the fields that hold those two, after a comma
	names  map[string]string // from the name that the provider sees to a tool's own
	// entries[0] stands for what the wire puts before the history.
	entries []entry
	quirks  domain.Quirk
	stale   map[*protocol.Native]bool
}

// entry is an encoded message. Each item in now and later has a comma before it.
type entry struct {
	message    *protocol.Message
	now, later []byte
	sum        uint32 // of the request up to here
}

func sumOf(entries []entry) uint32 { return entries[len(entries)-1].sum }

// encoded is one request.
type encoded struct {
	body  net.Buffers
	sum   uint32
	names map[string]string
}

// encode returns the body of req. If adjust is not nil, it may change the small fields, and it
// returns the entries to send.
func (t *transcript) encode(req model.Request, adjust func(object, []entry) []entry) (encoded, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(req.OutputSchema) > 0 && !t.wire.holdsTo(req) {
		req.OutputSchema = nil
	}
	if req.NoCalls && t.quirks&domain.CallsAnyway != 0 && t.Wire != "messages" { // the server has no tool_choice, or ignores it
		req.Tools = nil
	}
	if err := t.update(req); err != nil {
		return encoded{}, fmt.Errorf("encode the request: %w", err)
	}
	fields, entries := t.wire.fields(req, t.quirks), t.entries
	for name, value := range t.ExtraBody {
		if bounds := strings.HasPrefix(name, "max_") && fields[name] != nil && req.MaxOutput > 0; !bounds || value == nil {
			fields[name] = value
		}
	}
	if adjust != nil {
		entries = adjust(fields, entries)
	}
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	small, err := marshal(fields)
	if err != nil {
		return encoded{}, fmt.Errorf("encode the request: %w", err)
	}
	body := append(make(net.Buffers, 0, len(entries)+8), small[:len(small)-1], t.head)
	return encoded{t.wire.join(body, entries, t.quirks), sumOf(t.entries), t.names}, nil
}

func (t *transcript) update(req model.Request) error {
	if len(t.entries) == 0 || req.System != t.system || !slices.EqualFunc(req.Tools, t.tools, sameTool) {
		if err := t.begin(req); err != nil {
			return err
		}
	}
	same := 0
	for same < len(req.History) && same+1 < len(t.entries) && req.History[same] == t.entries[same+1].message {
		same++
	}
	t.entries = slices.Delete(t.entries, same+1, len(t.entries))
	for _, message := range req.History[same:] {
		now, later := t.wire.items(t.fit(*message), t.entries)
		if err := t.add(message, sumOf(t.entries), now, later); err != nil {
			return err
		}
	}
	return nil
}

func sameTool(a, b protocol.ToolSpec) bool {
	return a.Name == b.Name && a.Description == b.Description && a.Grammar == b.Grammar && bytes.Equal(a.Schema, b.Schema)
}

func (t *transcript) begin(req model.Request) error {
	t.system, t.tools, t.names, t.entries, t.head = req.System, slices.Clone(req.Tools), map[string]string{}, nil, nil
	tools := slices.Clone(req.Tools)
	for i, tool := range req.Tools {
		tools[i].Name, tools[i].Schema = domain.FitName(tool.Name, maxToolName), domain.FitSchema(tool.Schema)
		t.names[tools[i].Name] = tool.Name
	}
	fields, items := t.wire.head(req.System, tools)
	if len(fields) > 0 {
		data, err := marshal(fields)
		if err != nil {
			return err
		}
		data[0], t.head = ',', data[:len(data)-1]
	}
	return t.add(&protocol.Message{}, crc32.ChecksumIEEE(t.head), items, nil)
}

func (t *transcript) add(message *protocol.Message, sum uint32, now, later []any) error {
	var lists [2][]byte
	for i, items := range [][]any{now, later} {
		if len(items) > 0 {
			data, err := marshal(items)
			if err != nil {
				return err
			}
			data[0], lists[i] = ',', data[:len(data)-1]
			sum = crc32.Update(sum, crc32.IEEETable, lists[i])
		}
	}
	t.entries = append(t.entries, entry{message, lists[0], lists[1], sum})
	return nil
}

// fit mends in a message what any wire would have to.
func (t *transcript) fit(m protocol.Message) protocol.Message {
	if m.Native != nil && (m.Native.Model != t.name || t.stale[m.Native]) {
		m.Native = nil
	}
	m.Calls = slices.Clone(m.Calls)
	for i, call := range m.Calls {
		m.Calls[i].Name = domain.FitName(call.Name, maxToolName)
	}
	images := m.Images
	m.Images = nil
	for _, image := range images {
		if t.quirks&domain.NoImages != 0 {
			m.Text += "\n[An image is left out: this model cannot see images.]"
		} else if fitted, err := domain.FitImage(image); err != nil {
			m.Text += fmt.Sprintf("\n[An image is left out: %v.]", err)
		} else {
			m.Images = append(m.Images, fitted)
		}
	}
	if strings.TrimSpace(m.Text) == "" { // several servers refuse blank content
		switch m.Text = ""; {
		case len(m.Images) > 0:
			m.Text = "(image)"
		case len(m.Calls) == 0:
			m.Text = "(empty)"
		}
	}
	return m
}

// adopt changes later requests for a quirk, and says whether that is a change.
func (t *transcript) adopt(quirk domain.Quirk) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.quirks&quirk == quirk {
		return false
	}
	if quirk == domain.StaleReasoning {
		t.stale = map[*protocol.Native]bool{}
		for _, e := range t.entries {
			t.stale[e.message.Native] = true
		}
	}
	t.quirks, t.entries = t.quirks|quirk, nil
	return true
}

// closeList ends the body, whose list of items starts at body[first].
func closeList(body net.Buffers, first int) net.Buffers {
	for i := first; i < len(body); i++ {
		if len(body[i]) > 0 {
			body[i] = body[i][1:] // the comma
			break
		}
	}
	return append(body, []byte("]}"))
}
