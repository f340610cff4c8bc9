package adapters

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	wire "github.com/coder/acp-go-sdk"
)

// maxMessage is the most that the library reads of one line.
const maxMessage = 10 << 20

// sharedWriter keeps whole the messages of several writers.
type sharedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *sharedWriter) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(message)
}

// copyMessages passes on the lines that the library can read, and itself answers the others. The library
// would hang up at a long one, and leave the editor waiting after a malformed one.
func copyMessages(to io.Writer, from io.Reader, editor io.Writer) error {
	lines := bufio.NewReaderSize(from, maxMessage-1)
	for {
		line, err := lines.ReadSlice('\n')
		line = bytes.TrimPrefix(line, []byte("\ufeff"))
		var closed error
		if errors.Is(err, bufio.ErrBufferFull) {
			closed = refuse(editor, line, invalidParams, fmt.Sprintf("a message may have %d MiB, with its images and files", maxMessage>>20))
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = lines.ReadSlice('\n')
			}
		} else if code, why := malformed(line); code != 0 {
			closed = refuse(editor, line, code, why)
		} else {
			_, closed = to.Write(line)
		}
		if closed != nil || errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read from the editor: %w", err)
		}
	}
}

func malformed(line []byte) (code int, why string) {
	if len(bytes.TrimSpace(line)) == 0 {
		return 0, ""
	}
	var m struct {
		JSONRPC, Method string
		ID              *json.RawMessage
		Error           *wire.RequestError
	}
	err := json.Unmarshal(line, &m)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return notJSON, "the message is not JSON: " + syntax.Error()
	}
	if err != nil || m.ID == nil && m.Method == "" && m.Error == nil {
		return notRequest, "a message must be one object with a method or an id"
	}
	return 0, ""
}

func refuse(editor io.Writer, line []byte, code int, why string) error {
	return json.NewEncoder(editor).Encode(map[string]any{"jsonrpc": "2.0", "id": leadingID(line), "error": wire.NewRequestError(code, why, nil)})
}

// leadingID finds the id in the start of a message, or gives nil.
func leadingID(start []byte) (id any) {
	members := json.NewDecoder(bytes.NewReader(start))
	members.UseNumber()
	for open, err := members.Token(); open == json.Delim('{') && err == nil; {
		key, _ := members.Token()
		if key != "id" {
			err = members.Decode(new(json.RawMessage))
			continue
		}
		switch id, _ = members.Token(); id.(type) {
		case string, json.Number:
			return id
		}
		break
	}
	return nil
}
