package adapters

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tmaxmax/go-sse"

	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const (
	maxEvent     = 16 << 20
	maxStream    = 256 << 20
	maxErrorBody = 64 << 10
	// drainTime is how long a finished stream may take to close, which lets its connection be used again.
	drainTime = 50 * time.Millisecond
)

// A redirect is not followed, since the key and the conversation would go along.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// endpoint carries a wire over HTTP and server-sent events.
type endpoint struct {
	url      *url.URL
	key      string
	wire     wire
	answered bool // at least once
}

func newEndpoint(base *url.URL, key string, format wire) *endpoint {
	if !strings.HasSuffix(strings.TrimRight(base.Path, "/"), format.path()) {
		base = base.JoinPath(format.path())
	}
	return &endpoint{url: base, key: key, wire: format}
}

// String leaves out the parts of the URL that may hold a secret.
func (e *endpoint) String() string {
	return (&url.URL{Scheme: e.url.Scheme, Host: e.url.Host, Path: e.url.Path}).String()
}

func (e *endpoint) attempt(ctx context.Context, req model.Request, observe func(model.Progress), alive func()) (model.Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	response, err := e.post(ctx, req)
	if err != nil {
		return model.Reply{}, err
	}
	defer response.Body.Close()
	if kind := response.Header.Get("Content-Type"); response.StatusCode != http.StatusOK ||
		strings.HasPrefix(kind, "application/json") || strings.HasPrefix(kind, "text/html") {
		return model.Reply{}, e.refusal(response)
	}
	decoder := e.wire.decoder(req, observe)
	if err := readEvents(response.Body, decoder, alive); err != nil {
		return model.Reply{}, err
	}
	defer time.AfterFunc(drainTime, cancel).Stop()
	_, _ = io.Copy(io.Discard, response.Body)
	return decoder.reply()
}

func (e *endpoint) post(ctx context.Context, req model.Request) (*http.Response, error) {
	body, err := e.wire.encode(req)
	if err != nil {
		return nil, fmt.Errorf("encode the request: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, e.unreachable(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "text/event-stream")
	request.Header.Set("User-Agent", "lintel")
	if req.ThreadID != "" {
		request.Header.Set("Session-Id", req.ThreadID) // lets a gateway keep a thread with its prompt cache
	}
	if e.key != "" {
		e.wire.authorize(request.Header, e.key)
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, e.unreachable(err)
	}
	e.answered = true
	return response, nil
}

// unreachable does not retry an address that has never worked: that is a wrong setting or a server
// that was not started, and waiting would only delay the news.
func (e *endpoint) unreachable(err error) *domain.Fault {
	if quoted, ok := errors.AsType[*url.Error](err); ok {
		err = quoted.Err // without the whole URL
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, ok := errors.AsType[*net.OpError](err)
	absent := ok && op.Op == "dial" && !op.Temporary()
	if untrusted || errors.Is(err, http.ErrSchemeMismatch) || absent && !e.answered {
		return domain.Faultf(domain.Refused, "cannot reach %s: %v; check base_url and that the server is running", e, err)
	}
	return domain.Faultf(domain.Passing, "cannot reach %s: %v", e, err)
}

// refusal reads a response that is not a stream.
func (e *endpoint) refusal(response *http.Response) *domain.Fault {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody)) // the status says enough without it
	fault := domain.Diagnose(response.StatusCode, body)
	fault.Wait = retryAfter(response.Header)
	if response.StatusCode == http.StatusOK && !bytes.Contains(body, []byte(`"error"`)) {
		fault.Kind = domain.Refused // a web page, or a server that cannot stream
	}
	if status := response.StatusCode; status < http.StatusBadRequest || status == http.StatusNotFound {
		fault.Detail = fmt.Sprintf("no stream from %s (check base_url and the model's name): %s", e, fault.Detail)
	}
	return fault
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	for _, text := range []string{header.Get("Retry-After-Ms") + "ms", value + "s", value} {
		if wait, err := time.ParseDuration(text); err == nil {
			return wait
		}
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

func readEvents(body io.Reader, decoder decoder, alive func()) error {
	limited := &io.LimitedReader{R: body, N: maxStream}
	broken := io.EOF
	for event, err := range sse.Read(limited, &sse.ReadConfig{MaxEventSize: maxEvent}) {
		if err != nil {
			broken = err
			break
		}
		data := strings.TrimSpace(event.Data)
		if data == "" {
			continue
		}
		alive()
		if last, err := decoder.event(data); last || err != nil {
			return err
		}
	}
	switch {
	case decoder.whole():
		return nil
	case errors.Is(broken, bufio.ErrTooLong):
		return domain.Faultf(domain.Refused, "an event of the stream is larger than %d MB", maxEvent>>20)
	case limited.N == 0:
		return domain.Faultf(domain.Refused, "the stream is larger than %d MB", maxStream>>20)
	}
	return domain.Faultf(domain.Passing, "the stream closed before the reply's end: %v", broken)
}
