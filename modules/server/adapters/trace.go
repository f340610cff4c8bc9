package adapters

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
)

// linkedTrace is a folder that the linker's -X names. Unlike LINTEL_TRACE, it reaches the programs that a
// test starts in an environment of its own.
var linkedTrace string

// trace is this process's file of messages in each folder that asks for one. It is nil if none does.
type trace struct {
	files []*os.File
	key   *regexp.Regexp
	taps  atomic.Int64
}

var openTrace = sync.OnceValue(func() *trace {
	var files []*os.File
	for _, folder := range []string{linkedTrace, os.Getenv("LINTEL_TRACE")} {
		if folder == "" {
			continue
		}
		if file, err := os.CreateTemp(folder, strconv.Itoa(os.Getpid())+"-*.jsonl"); err != nil {
			traceFailed(err)
		} else {
			files = append(files, file)
		}
	}
	if files == nil {
		return nil
	}
	return &trace{files: files, key: regexp.MustCompile(`(?i)"apiKey":"(?:[^"\\]|\\.)*"`)}
})

func traceFailed(err error) {
	if linkedTrace != "" {
		panic(err) // whoever checks that trace must not take a part for the whole
	}
	fmt.Fprintln(os.Stderr, "lintel: trace messages:", err)
}

// tap adds the messages of one connection to the trace. A nil tap adds none.
type tap struct {
	*trace
	number int64
}

func newTap() *tap {
	if t := openTrace(); t != nil {
		return &tap{t, t.taps.Add(1)}
	}
	return nil
}

// note takes one write for a message, so that a kill can tear only the last line. It skips what is not JSON.
func (t *tap) note(dialect, from string, message []byte) {
	var compact bytes.Buffer
	if t == nil || json.Compact(&compact, message) != nil {
		return
	}
	if message = compact.Bytes(); bytes.Contains(bytes.ToLower(message), []byte(`"apikey"`)) {
		message = t.key.ReplaceAll(message, []byte(`"apiKey":"redacted"`))
	}
	line := fmt.Appendf(nil, `{"connection":%d,"dialect":%q,"from":%q,"message":%s}`+"\n", t.number, dialect, from, message)
	for _, file := range t.files {
		if _, err := file.Write(line); err != nil {
			traceFailed(err)
		}
	}
}
