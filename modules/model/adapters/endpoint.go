package adapters

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/modules/model/domain"
)

const (
	maxErrorBody = 64 << 10
	// drainTime is how long a finished stream may take to close, which lets its connection be used again.
	drainTime = 50 * time.Millisecond
)

// endpoint carries a wire over HTTP.
type endpoint struct {
	*service
	web      *http.Client
	url      *url.URL
	answered bool // at least once
}

// String leaves out the parts of the URL that may hold a secret.
func (e *endpoint) String() string {
	return (&url.URL{Scheme: e.url.Scheme, Host: e.url.Host, Path: e.url.Path}).String()
}

// connect leaves an open connection for the first request. It sends no key.
func (e *endpoint) connect(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, warmTime)
	defer cancel()
	if request, err := http.NewRequestWithContext(ctx, http.MethodHead, e.String(), nil); err == nil {
		if response, err := e.web.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}
}

// stream sends a request and gives its events to the decoder.
func (e *endpoint) stream(ctx context.Context, thread string, body net.Buffers, decoder decoder, alive func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	response, err := e.post(ctx, e.url, thread, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	kind := response.Header.Get("Content-Type")
	if response.StatusCode != http.StatusOK || strings.HasPrefix(kind, "application/json") || strings.HasPrefix(kind, "text/html") {
		return e.refusal(response)
	}
	if err := readEvents(response.Body, kind, decoder, alive); err != nil {
		return err
	}
	defer time.AfterFunc(drainTime, cancel).Stop()
	_, _ = io.Copy(io.Discard, response.Body)
	return nil
}

func (e *endpoint) post(ctx context.Context, to *url.URL, thread string, body net.Buffers) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.String(), nil)
	if err != nil {
		return nil, e.unreachable(err)
	}
	request.GetBody = func() (io.ReadCloser, error) {
		pieces := slices.Clone(body) // reading uses them up
		// Without WriteTo, which would make a system call of each piece.
		return io.NopCloser(struct{ io.Reader }{&pieces}), nil
	}
	request.Body, _ = request.GetBody()
	for _, piece := range body {
		request.ContentLength += int64(len(piece))
	}
	request.Header = e.header(thread)
	request.Header.Set("Content-Type", "application/json")
	if to == e.url {
		request.Header.Set("Accept", "text/event-stream")
	}
	response, err := e.web.Do(request)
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
		advice := "check base_url and that the server is running"
		if absent && e.provider == "llamacpp" && e.nearby() {
			advice = `its server does not run; "lintel models start FILE.gguf" starts it`
		}
		return domain.Faultf(domain.Refused, "cannot reach %s: %v; %s", e, err, advice)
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
