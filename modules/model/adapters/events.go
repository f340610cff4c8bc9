package adapters

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/lintel/lintel/modules/model/domain"
)

const (
	maxEvent  = 16 << 20
	maxStream = 256 << 20
)

// readEvents gives a stream's events to the decoder, up to its last.
func readEvents(body io.Reader, contentType string, decoder decoder, alive func()) error {
	limited := &io.LimitedReader{R: body, N: maxStream}
	broken := io.EOF
	events := sse.Read(limited, &sse.ReadConfig{MaxEventSize: maxEvent})
	if strings.HasPrefix(contentType, "application/x-ndjson") {
		events = jsonLines(limited)
	}
	for event, err := range events {
		if err != nil {
			broken = err
			break
		}
		data := strings.TrimSpace(event.Data)
		if data == "" {
			continue
		}
		alive()
		last, err := decoder.event([]byte(data))
		if err = cmp.Or(err, decoder.excess()); last || err != nil {
			return err
		}
	}
	switch {
	case decoder.whole():
		return nil
	case errors.Is(broken, bufio.ErrTooLong):
		return domain.Faultf(domain.Refused, "an event of the stream is larger than %d MiB", maxEvent>>20)
	case limited.N == 0:
		return domain.Faultf(domain.Refused, "the stream is larger than %d MiB", maxStream>>20)
	}
	return domain.Faultf(domain.Passing, "the stream closed before the reply's end: %v", broken)
}

func jsonLines(body io.Reader) func(yield func(sse.Event, error) bool) {
	return func(yield func(sse.Event, error) bool) {
		lines := bufio.NewScanner(body)
		for lines.Buffer(nil, maxEvent); lines.Scan(); {
			if !yield(sse.Event{Data: lines.Text()}, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(sse.Event{}, err)
		}
	}
}
