package adapters

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
)

// recorder appends messages to a file. A nil recorder keeps none.
type recorder struct {
	file *os.File
	key  *regexp.Regexp
}

// Record makes the server append every message to a file, until that is closed. Call it before serving.
func (s *Server) Record(path string) (io.Closer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("record messages: %w", err)
	}
	s.recorder = &recorder{file, regexp.MustCompile(`(?i)"apiKey":"(?:[^"\\]|\\.)*"`)}
	return file, nil
}

func (r *recorder) note(c *connection, from string, messages ...[]byte) {
	if r == nil {
		return
	}
	dialect := "lintel"
	if c.codex != nil {
		dialect = "codex"
	}
	for _, message := range messages {
		var line bytes.Buffer
		if json.Compact(&line, message) != nil {
			continue
		}
		message = r.key.ReplaceAll(line.Bytes(), []byte(`"apiKey":"redacted"`))
		if _, err := fmt.Fprintf(r.file, `{"connection":%d,"dialect":%q,"from":%q,"message":%s}`+"\n", c.number, dialect, from, message); err != nil {
			fmt.Fprintln(os.Stderr, "lintel: record messages:", err)
		}
	}
}
