package adapters

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

const (
	blockSize = 128 << 10
	maxLine   = 64 << 20
)

var (
	errBinary = errors.New("it is a binary file")
	buffers   = sync.Pool{New: func() any { return new([blockSize]byte) }}
)

// blocks reads a text in pieces of whole lines, until visit returns false.
func blocks(ctx context.Context, from io.Reader, visit func(lines []byte) bool) error {
	pooled := buffers.Get().(*[blockSize]byte)
	defer buffers.Put(pooled)
	buffer, held := pooled[:], 0
	for first := true; ctx.Err() == nil; first = false {
		n, err := io.ReadFull(from, buffer[held:])
		if first && n >= 2 && buffer[0] >= 0xef { // it may be a byte order mark
			from = decoded(io.MultiReader(bytes.NewReader(slices.Clone(buffer[:n])), from))
			n, err = io.ReadFull(from, buffer)
		}
		held += n
		switch {
		case first && bytes.IndexByte(buffer[:min(n, 8<<10)], 0) >= 0:
			return errBinary
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			visit(buffer[:held])
			return nil
		case err != nil:
			return err
		}
		whole := bytes.LastIndexByte(buffer, '\n') + 1
		switch {
		case whole > 0 && !visit(buffer[:whole]):
			return nil
		case whole > 0:
			held = copy(buffer, buffer[whole:])
		case held >= maxLine:
			return fmt.Errorf("a line is longer than the limit of %d MiB", maxLine>>20)
		default:
			buffer = append(buffer, make([]byte, held)...)
		}
	}
	return ctx.Err()
}

// descriptor reads a file without the system calls that os.File spends on each one.
type descriptor func([]byte) (int, error)

func (read descriptor) Read(into []byte) (int, error) {
	n, err := read(into)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}
