package adapters

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

const recordFile = "audit.jsonl"

// Departure is one request or connection that left through Lintel. It never holds a path, query or header.
type Departure struct {
	Time     time.Time `json:"time"`
	Host     string    `json:"host"`
	Why      string    `json:"why"`
	Thread   string    `json:"threadId,omitempty"`
	Sent     int64     `json:"sentBytes"`
	Received int64     `json:"receivedBytes"`
}

// record is the file of departures, which all of the user's Lintel processes append to.
type record struct {
	home string
	lost atomic.Pointer[error]
}

// add makes one write. It starts with the newline, so that a line torn by a crash spoils no other.
func (r *record) add(d Departure) error {
	if r.home == "" {
		return nil
	}
	line, _ := json.Marshal(d) // plain fields cannot fail
	f, err := os.OpenFile(filepath.Join(r.home, recordFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = f.Write(append([]byte{'\n'}, line...))
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		err = fmt.Errorf("add to the audit record: %w", err)
		r.lost.Store(&err)
	}
	return err
}

// failure is the last error of add, for those that had nobody to report to.
func (r *record) failure() error {
	if err := r.lost.Load(); err != nil {
		return *err
	}
	return nil
}

// tally counts the bytes of one departure.
type tally struct {
	Departure
	record         *record
	sent, received atomic.Int64
	once           sync.Once
}

// begin records what may last long before it starts. The line that end adds takes its place.
func (t *tally) begin() error { return t.record.add(t.Departure) }

func (t *tally) end() (err error) {
	t.once.Do(func() {
		final := t.Departure
		final.Sent, final.Received = t.sent.Load(), t.received.Load()
		err = t.record.add(final)
	})
	return err
}

func (t *tally) read(from io.Reader, p []byte) (int, error) {
	n, err := from.Read(p)
	t.received.Add(int64(n))
	return n, err
}

// write counts first, since the answer can come, and end the tally, before Write has returned.
func (t *tally) write(to io.Writer, p []byte) (int, error) {
	t.sent.Add(int64(len(p)))
	n, err := to.Write(p)
	t.sent.Add(int64(n - len(p)))
	return n, err
}

// Audited puts each request that base makes on the record in home, with the sizes of its bodies.
func Audited(home, why string, base http.RoundTripper) http.RoundTripper {
	record := &record{home: home}
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		entry := &tally{record: record, Departure: Departure{Time: time.Now(), Host: request.URL.Host, Why: why}}
		if request.ContentLength > 0 {
			entry.sent.Store(request.ContentLength)
		} else if request.Body != nil && request.Body != http.NoBody {
			counted := *request
			counted.Body = upload{request.Body, entry}
			request = &counted
		}
		response, err := base.RoundTrip(request)
		if err != nil {
			_ = entry.end() // the request's own failure says more
			return nil, err
		}
		body := download{response.Body, entry}
		if writer, ok := response.Body.(io.Writer); ok && response.StatusCode == http.StatusSwitchingProtocols {
			if err := entry.begin(); err != nil {
				response.Body.Close()
				return nil, err
			}
			response.Body = upgraded{body, writer}
		} else {
			response.Body = body
		}
		return response, nil
	})
}

type upload struct {
	io.ReadCloser
	entry *tally
}

func (u upload) Read(p []byte) (int, error) {
	n, err := u.ReadCloser.Read(p)
	u.entry.sent.Add(int64(n))
	return n, err
}

type download struct {
	body  io.ReadCloser
	entry *tally
}

func (d download) Read(p []byte) (int, error) { return d.entry.read(d.body, p) }

func (d download) Close() error {
	err := d.entry.end() // first, since closing may wait for the server
	return errors.Join(d.body.Close(), err)
}

// upgraded is the body of a WebSocket, which is written to as well.
type upgraded struct {
	download
	writer io.Writer
}

func (u upgraded) Write(p []byte) (int, error) { return u.entry.write(u.writer, p) }
