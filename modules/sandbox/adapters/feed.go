package adapters

import (
	"errors"
	"io"
	"os"
	"sync"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// maxUnread bounds the input that waits for a program.
const maxUnread = 8 << 20

var (
	errNoInput  = errors.New("the command was started without standard input")
	errInputEnd = errors.New("the command no longer reads its input")
	errUnread   = errors.New("the command has not read its earlier input")
)

// feed is a command's standard input. It queues, so that a program that reads nothing blocks nobody.
type feed struct {
	pipe   *os.File
	source io.Reader

	mu      sync.Mutex
	queue   []byte
	sending bool
	err     error
}

func startFeed(pipe *os.File, cmd sandbox.Command) *feed {
	f := &feed{pipe: pipe, source: cmd.Input}
	if cmd.Input != nil || !cmd.TTY {
		f.err = errNoInput
	}
	if cmd.Input != nil {
		go func() {
			_, _ = io.Copy(pipe, cmd.Input) // a program may leave its input unread
			pipe.Close()
		}()
	}
	return f
}

func (f *feed) Write(input []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.err != nil:
		return 0, f.err
	case len(f.queue) >= maxUnread:
		return 0, errUnread
	case !f.sending:
		f.sending = true
		go f.send()
	}
	f.queue = append(f.queue, input...)
	return len(input), nil
}

func (f *feed) send() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.queue) > 0 && f.err == nil {
		next := f.queue[:min(len(f.queue), 64<<10)]
		f.mu.Unlock()
		_, err := f.pipe.Write(next)
		f.mu.Lock()
		if f.queue = f.queue[len(next):]; err != nil {
			f.err = errInputEnd
		}
	}
	f.queue, f.sending = nil, false
}

func (f *feed) endInput() {
	f.mu.Lock()
	f.err = errInputEnd
	f.mu.Unlock()
	f.pipe.Close()
	if source, ok := f.source.(io.Closer); ok {
		source.Close()
	}
}
