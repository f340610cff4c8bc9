package adapters

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

//go:embed read_file.md
var readFileDescription string

const (
	maxImage = 20 << 20
	// readBuffer holds the start of a line: more than a model gets, with room for a secret at the cut.
	readBuffer = 64 << 10
)

type readFileInput struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"the first line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"how many lines"`
}

// ReadFile reads what the sandbox does not hide.
func ReadFile(box sandbox.Box) tools.Tool {
	return reader("read_file", readFileDescription, func(ctx context.Context, turn tools.Turn, in readFileInput, grant tools.Grant) (tools.Result, error) {
		if in.Offset < 0 || in.Limit < 0 {
			return tools.Result{}, errors.New("offset and limit cannot be negative")
		}
		file, path, err := open(box, absolute(turn.Cwd, in.Path))
		if err != nil {
			return tools.Result{}, err
		}
		defer file.Close()
		result, err := in.read(ctx, file, box.Redact, grant)
		result.Paths = []string{path}
		return result, err
	})
}

// reader defines a tool that only reads, and so has nothing to prepare.
func reader[In any](name, description string, read func(ctx context.Context, turn tools.Turn, in In, grant tools.Grant) (tools.Result, error)) tools.Tool {
	tool := tools.Define(name, description, func(_ context.Context, turn tools.Turn, in In) (tools.Action, error) {
		return tools.Action{Run: func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			return read(ctx, turn, in, grant)
		}}, nil
	})
	tool.Traits = tools.Traits{ReadOnly: true, Parallel: true, Timeout: time.Minute}
	return tool
}

func (in readFileInput) read(ctx context.Context, file *os.File, redact func(string) string, grant tools.Grant) (tools.Result, error) {
	info, err := file.Stat()
	if err != nil {
		return tools.Result{}, err
	}
	if info.IsDir() {
		names, err := listing(file)
		if err != nil {
			return tools.Result{}, err
		}
		return in.lines(ctx, bufio.NewReader(strings.NewReader(names)), redact, grant)
	}
	raw := bufio.NewReader(file)
	start, _ := raw.Peek(512) // an error comes again with the next read
	if kind := imageType(start); kind != "" {
		return image(raw, kind)
	}
	text := bufio.NewReaderSize(decoded(raw), readBuffer)
	if start, _ = text.Peek(8 << 10); bytes.IndexByte(start, 0) >= 0 {
		return tools.Result{}, fmt.Errorf("%s is a binary file of %d bytes", file.Name(), info.Size())
	}
	return in.lines(ctx, text, redact, grant)
}

// decoded reads UTF-16 and UTF-8 by their byte order marks, and passes any other bytes on.
func decoded(raw io.Reader) io.Reader {
	return transform.NewReader(raw, unicode.BOMOverride(transform.Nop))
}

func listing(dir *os.File) (string, error) {
	entries, err := dir.ReadDir(-1)
	var names []string
	for _, entry := range entries {
		name := quoteOdd(entry.Name())
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name+"\n")
	}
	slices.Sort(names)
	return strings.Join(names, ""), err
}

// quoteOdd keeps a file's name on one line.
func quoteOdd(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == utf8.RuneError }) {
		return strconv.Quote(name)
	}
	return name
}

// imageType names the kinds of picture that providers take.
func imageType(start []byte) string {
	if kind := http.DetectContentType(start); slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		return kind
	}
	return ""
}

func image(from io.Reader, kind string) (tools.Result, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxImage+1))
	if len(data) > maxImage {
		err = fmt.Errorf("the image is larger than the limit of %d MiB", maxImage>>20)
	}
	return tools.Result{Text: fmt.Sprintf("[%s, %d bytes]", kind, len(data)), Images: []protocol.Image{{MediaType: kind, Data: data}}}, err
}

func (in readFileInput) lines(ctx context.Context, from *bufio.Reader, redact func(string) string, grant tools.Grant) (tools.Result, error) {
	var text strings.Builder
	first, n, limit := max(in.Offset, 1), 0, grant.Limit-framing
	for ctx.Err() == nil {
		start, err := from.ReadSlice('\n')
		if len(start) == 0 && errors.Is(err, io.EOF) {
			break
		}
		line, size := "", len(start)
		if n++; n >= first {
			line = string(start)
		}
		for errors.Is(err, bufio.ErrBufferFull) && ctx.Err() == nil {
			start, err = from.ReadSlice('\n')
			if size += len(start); n >= first && len(line) <= limit {
				line += string(start)
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return tools.Result{}, err
		}
		if n < first {
			continue
		}
		enough := in.Limit > 0 && n-first == in.Limit
		if grant.Nested && enough {
			n--
			break
		}
		if grant.Nested && text.Len()+size > limit {
			return tools.Result{}, fmt.Errorf("%s is larger than the limit of %d MiB; read it in parts with offset and limit", in.Path, grant.Limit>>20)
		}
		if size > limit/2 && !grant.Nested {
			line = plaintext.Clip(redact(line), limit/2) + fmt.Sprintf("[line %d is cut: it has %d bytes]\n", n, size)
		} else if rest, ok := strings.CutSuffix(line, "\r\n"); ok {
			line = rest + "\n"
		}
		if text.Len()+len(line) > limit || enough {
			fmt.Fprintf(&text, "[more follows: read again with offset %d]", n)
			n--
			break
		}
		text.WriteString(strings.ToValidUTF8(line, "?"))
	}
	switch {
	case n == 0:
		return tools.Result{Text: "[empty]", Value: []byte(`""`)}, ctx.Err()
	case n < first:
		return tools.Result{}, fmt.Errorf("offset %d is past the end: the last line is %d", first, n)
	}
	return tools.Result{Text: text.String(), Summary: fmt.Sprintf("lines %d-%d", first, n)}, ctx.Err()
}
