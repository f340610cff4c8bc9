package adapters

import (
	"context"
	"io"
	"net/http"
	"sync"
)

// tether ends a link's requests with its context. The SDK leaves some to finish by themselves, but a
// process that exits before they do loses their audit records, or a token that is being renewed.
type tether struct {
	base http.RoundTripper
	ctx  context.Context

	mu   sync.Mutex // keeps a request from starting while wait begins
	open sync.WaitGroup
}

func (t *tether) RoundTrip(request *http.Request) (*http.Response, error) {
	t.mu.Lock()
	if t.ctx.Err() != nil {
		t.mu.Unlock()
		return nil, errEnded
	}
	t.open.Add(1)
	t.mu.Unlock()

	ctx, cancel := context.WithCancel(request.Context())
	release := context.AfterFunc(t.ctx, cancel)
	response, err := t.base.RoundTrip(request.WithContext(ctx))
	finish := sync.OnceFunc(func() {
		if response != nil {
			response.Body.Close()
		}
		release()
		cancel()
		t.open.Done()
	})
	if err != nil {
		finish()
		return nil, err
	}
	context.AfterFunc(ctx, finish)
	held := *response
	held.Body = heldBody{response.Body, finish}
	return &held, nil
}

// wait returns, once the context has ended, when no request is left. It takes nil for a local server.
func (t *tether) wait() {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.open.Wait()
	}
}

type heldBody struct {
	io.Reader
	finish func()
}

func (b heldBody) Close() error {
	b.finish()
	return nil
}
