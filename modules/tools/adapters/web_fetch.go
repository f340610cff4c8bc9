package adapters

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
	version "github.com/lintel/lintel/modules/version/contract"
)

//go:embed web_fetch.md
var webFetchDescription string

const maxPage = 8 << 20

type webFetchInput struct {
	URL string `json:"url"`
}

// WebFetch reads the web under the sandbox's network rules, which judge each redirect too.
func WebFetch(box sandbox.Box) tools.Tool {
	tool := tools.Define("web_fetch", webFetchDescription, func(_ context.Context, _ tools.Turn, in webFetchInput) (tools.Action, error) {
		address, err := url.Parse(strings.TrimSpace(in.URL))
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return tools.Action{}, fmt.Errorf("%q is not a URL that starts with https:// or http://", in.URL)
		}
		return tools.Action{Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
			return fetch(ctx, &http.Client{Transport: box.Transport("web_fetch")}, address)
		}}, nil
	})
	// The time includes a person's answer about the host.
	tool.Traits = tools.Traits{Exposure: tools.Deferred, ReadOnly: true, Parallel: true, Scope: tools.Network, Timeout: 3 * time.Minute}
	return tool
}

func fetch(ctx context.Context, client *http.Client, address *url.URL) (tools.Result, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return tools.Result{}, err
	}
	request.Header.Set("User-Agent", "lintel/"+version.Running().Number)
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.8")
	response, err := client.Do(request)
	if err != nil {
		return tools.Result{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPage+1))
	switch {
	case err != nil:
		return tools.Result{}, fmt.Errorf("read %s: %w", address, err)
	case len(body) > maxPage:
		return tools.Result{}, fmt.Errorf("%s is larger than the limit of %d MiB", address, maxPage>>20)
	}
	if kind := imageType(body); kind != "" && response.StatusCode == http.StatusOK {
		return image(bytes.NewReader(body), kind)
	}
	text, err := pageText(body, response.Header.Get("Content-Type"), response.Request.URL)
	if err != nil {
		return tools.Result{}, fmt.Errorf("read %s: %w", address, err)
	}
	head := fmt.Sprintf("%s from %s", response.Status, response.Request.URL.Redacted())
	return tools.Result{Text: head + "\n\n" + text, Failed: response.StatusCode >= http.StatusBadRequest}, nil
}

func pageText(body []byte, contentType string, address *url.URL) (string, error) {
	if contentType == "" {
		contentType = http.DetectContentType(body)
	}
	kind, _, _ := mime.ParseMediaType(contentType) // the type alone is enough
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	// The guess of a legacy encoding rests on the first kilobyte, which is ASCII in most UTF-8 pages.
	if certain || name != "windows-1252" || !utf8.Valid(body) {
		var err error
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return "", err
		}
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	switch {
	case kind == "application/pdf" || bytes.IndexByte(body, 0) >= 0:
		return "", fmt.Errorf("it is %s, not text", kind)
	case kind != "text/html" && kind != "application/xhtml+xml":
		return string(body), nil
	}
	page, err := html.Parse(bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	return domain.Readable(page, address), nil
}
