package adapters

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/modules/tools/domain"
)

const (
	// Clients get at most one delta of liveSize bytes in each liveInterval.
	liveInterval = 100 * time.Millisecond
	liveSize     = 8 << 10
	// framing is the room that a result leaves for what it says besides the output.
	framing = 400
	// recentSize is how much of its latest output the user can read of a job.
	recentSize = 16 << 10
)

// capture holds what a command has printed since the model last looked.
type capture struct {
	shelf Shelf

	mu     sync.Mutex
	screen domain.Screen
	unread domain.Excerpt
	file   *saved
	shown  string // the unfinished line that the model has seen
	noted  int    // how much binary output it has been told of
	recent []byte // the last finished lines, read or not

	live   func(delta string) // nil once the call has returned
	unsent domain.Excerpt
	tick   *time.Timer
	sent   time.Time
}

func newCapture(shelf Shelf, redact func(string) string, limit int, live func(string)) *capture {
	return &capture{
		shelf: shelf, screen: domain.Screen{Redact: redact}, unread: domain.Excerpt{Limit: limit - framing},
		live: live, unsent: domain.Excerpt{Limit: liveSize},
	}
}

// Write implements io.Writer and never fails.
func (c *capture) Write(raw []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finished(c.screen.Write(raw))
	return len(raw), nil
}

// finished takes text that will not change any more.
func (c *capture) finished(text string) {
	c.add(text)
	if c.recent = append(c.recent, text[max(len(text)-2*recentSize, 0):]...); len(c.recent) > 4*recentSize {
		c.recent = append(c.recent[:0], c.recent[len(c.recent)-2*recentSize:]...)
	}
}

// latest gives the end of the output, and leaves it unread for the model.
func (c *capture) latest() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	text := string(c.recent) + c.screen.Unfinished()
	if len(text) <= recentSize {
		return text
	}
	return "…" + strings.ToValidUTF8(text[len(text)-recentSize:], "")
}

func (c *capture) add(text string) {
	if text == "" {
		return
	}
	if c.unread.Len()+len(text) > c.unread.Limit {
		c.shelve()
	}
	if c.file != nil {
		c.file.add(text)
	}
	c.unread.Add(text)
	if c.live == nil {
		return
	}
	if c.unsent.Add(text); c.tick == nil {
		c.tick = time.AfterFunc(liveInterval-time.Since(c.sent), func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.send()
		})
	}
}

// shelve starts a file with what is unread, while that is still whole.
func (c *capture) shelve() {
	if c.file == nil {
		c.file = c.shelf.create()
		c.file.add(c.unread.Text(c.unread.Limit, ""))
	}
}

func (c *capture) send() {
	if c.live != nil && c.unsent.Len() > 0 {
		c.live(c.unsent.Text(liveSize, ""))
	}
	c.unsent, c.tick, c.sent = domain.Excerpt{Limit: liveSize}, nil, time.Now()
}

// end takes the last line of a program that has exited.
func (c *capture) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finished(c.screen.End())
}

// take gives what is unread, in at most limit bytes. No delta follows it.
func (c *capture) take(limit int) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.send()
	c.live = nil
	binary := ""
	if size := c.screen.Total() - c.noted; size > 0 && c.screen.Binary() {
		c.noted += size
		binary = fmt.Sprintf("[%d bytes of binary output]\n", size)
	}
	if line := c.screen.Unfinished(); line != c.shown || c.unread.Len() > 0 {
		c.shown = line
		c.add(line) // it comes again when it is finished
	}
	if c.unread.Len() > limit {
		c.shelve()
	}
	text := c.unread.Text(limit, c.file.phrase())
	c.file.close()
	c.unread, c.file = domain.Excerpt{Limit: c.unread.Limit}, nil
	return binary + text
}
