package domain

import (
	"bytes"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

const (
	keptOutput  = 128 << 10 // a newcomer gets at least this much of the end of a running command's output
	longestLine = 200
)

// draft is the text that an open item has had. A nil draft belongs to an item that is not open.
type draft struct {
	text  []byte
	bytes int
}

func (d *draft) add(delta string) {
	if d != nil {
		d.text, d.bytes = append(d.text, delta...), d.bytes+len(delta)
	}
}

func (d *draft) addOutput(delta string) {
	if d.add(delta); d != nil && len(d.text) > 2*keptOutput {
		d.text = append(d.text[:0], d.text[len(d.text)-keptOutput:]...)
	}
}

func (d *draft) fill(body protocol.ItemBody) protocol.ItemBody {
	if d == nil || len(d.text) == 0 {
		return body
	}
	switch body := body.(type) {
	case protocol.AgentMessage:
		body.Text += string(d.text)
		return body
	case protocol.Reasoning:
		body.Content = []string{strings.Join(body.Content, "") + string(d.text)}
		return body
	case protocol.CommandExecution:
		body.AggregatedOutput += strings.ToValidUTF8(string(d.text), "")
		return body
	}
	return body
}

func (d *draft) lastLine() string {
	text := bytes.TrimRight(d.text, " \t\r\n")
	text = text[max(0, len(text)-longestLine):]
	return strings.ToValidUTF8(string(text[bytes.LastIndexAny(text, "\r\n")+1:]), "")
}
