package adapters_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/plugins/adapters"
	plugins "github.com/lintel/lintel/modules/plugins/contract"
	"github.com/lintel/lintel/modules/plugins/domain"
)

func tarOf(headers ...tar.Header) []byte {
	var data bytes.Buffer
	archive := tar.NewWriter(&data)
	for _, header := range append([]tar.Header{{Name: "commands/a.md"}}, headers...) {
		_ = archive.WriteHeader(&header)
	}
	_ = archive.Close() // a header may promise more than follows
	return data.Bytes()
}

func zipOf(name string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	file, _ := archive.Create(name)
	_, _ = io.WriteString(file, "Go.")
	_ = archive.Close()
	return data.Bytes()
}

func link(name, target string) tar.Header {
	return tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}
}

func TestArchives(t *testing.T) {
	outside := t.TempDir()
	for name, c := range map[string]struct {
		data         []byte
		sum, refusal string
	}{
		"tar":               {data: tarOf(link("commands/b.md", "a.md"))},
		"wrapped zip":       {data: zipOf(`kit-1.0\commands\a.md`)},
		"other checksum":    {data: tarOf(), sum: "00", refusal: "its SHA-256 is"},
		"parent":            {data: tarOf(tar.Header{Name: "../../../x"}), refusal: "leads out"},
		"parent in zip":     {data: zipOf(`..\..\x`), refusal: "leads out"},
		"absolute":          {data: tarOf(tar.Header{Name: filepath.ToSlash(outside) + "/x"}), refusal: "leads out"},
		"through a link":    {data: tarOf(link("out", outside), tar.Header{Name: "out/x"}), refusal: "unpack it"},
		"link to outside":   {data: tarOf(link("out", outside)), refusal: `the link "out"`},
		"link to itself":    {data: tarOf(link("loop", ".")), refusal: "link"},
		"hard link":         {data: tarOf(tar.Header{Name: "x", Linkname: "../../plugins.lock", Typeflag: tar.TypeLink}), refusal: "escapes"},
		"pipe":              {data: tarOf(tar.Header{Name: "x", Typeflag: tar.TypeFifo}), refusal: "not a regular file"},
		"too large":         {data: tarOf(tar.Header{Name: "x", Size: 1 << 30}), refusal: "larger than 256 MiB"},
		"no archive at all": {data: bytes.Repeat([]byte("<html>"), 200), refusal: "unpack it"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(c.data) }))
			defer server.Close()
			audited := false
			in := adapters.Installer{
				Store: adapters.Store{Home: t.TempDir()}, Dir: t.TempDir(), Out: io.Discard,
				Ask: func(context.Context, protocol.Approval) protocol.Answer {
					return protocol.Answer{Decision: protocol.Accept}
				},
				Audited: func(base http.RoundTripper) http.RoundTripper { audited = true; return base },
				Hooks:   func(plugins.Plugin) (_, _ []string) { return nil, nil },
			}
			if c.sum == "" {
				c.sum = fmt.Sprintf("%X", sha256.Sum256(c.data))
			}
			err := in.Install(t.Context(), domain.Source{Location: server.URL + "/kit.zip?token=secret", SHA256: c.sum}, false)
			installed, _ := in.Load()
			left, _ := os.ReadDir(in.Home)
			switch escaped, _ := os.ReadDir(outside); {
			case len(escaped) > 0 || !audited:
				t.Errorf("outside: %v; audited: %v", escaped, audited)
			case c.refusal == "" && (err != nil || len(installed) != 1 || len(installed[0].Commands) != 1):
				t.Errorf("got %+v, %v", installed, err)
			case c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal) || strings.Contains(err.Error(), "secret") || len(left) > 0):
				t.Errorf("got %v and %v, want %q and nothing left", err, left, c.refusal)
			}
		})
	}
}
