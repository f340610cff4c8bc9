package adapters

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/lintel/lintel/contracts/protocol"
)

var errTooLong = fmt.Errorf("a message may have at most %d MiB", protocol.MaxMessage>>20)

// transport carries whole messages.
type transport interface {
	// read skips a message that is too long, and gives errTooLong for it.
	read() ([]byte, error)
	write(messages [][]byte) error
}

// lines is the transport with one message on each line.
type lines struct {
	in  *bufio.Reader
	out *bufio.Writer
}

func newLines(in io.Reader, out io.Writer) lines {
	return lines{bufio.NewReaderSize(in, 16<<10), bufio.NewWriterSize(out, 16<<10)}
}

func (l lines) read() ([]byte, error) {
	var line []byte
	for size := 0; ; {
		part, err := l.in.ReadSlice('\n')
		if size += len(part); size <= protocol.MaxMessage {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > protocol.MaxMessage:
			return nil, errTooLong
		case size > 0:
			return line, nil
		default:
			return nil, err
		}
	}
}

func (l lines) write(messages [][]byte) error {
	for _, message := range messages {
		// The writer keeps its first error for Flush.
		_, _ = l.out.Write(message)
		_ = l.out.WriteByte('\n')
	}
	return l.out.Flush()
}
