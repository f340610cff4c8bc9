package adapters

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

//go:embed read_file.md
var readFileDescription string

type readFileInput struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"the first line, from 1"`
}

// ReadFile reads files that the box does not hide.
func ReadFile(box sandbox.Box) tools.Tool {
	return tools.Define("read_file", readFileDescription, func(_ context.Context, turn tools.Turn, in readFileInput) (tools.Action, error) {
		path, err := filepath.EvalSymlinks(absolute(turn.Cwd, in.Path))
		if err != nil {
			return tools.Action{}, err
		}
		return tools.Action{Run: func(context.Context, tools.Grant) (tools.Result, error) {
			text, err := readLines(path, in.Offset)
			return tools.Result{Text: text}, err
		}}, visible(box, path)
	})
}

func readLines(path string, offset int) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()

	var text strings.Builder
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, domain.MaxOutput/2)
	for n := 1; lines.Scan(); n++ {
		switch line := lines.Bytes(); {
		case bytes.IndexByte(line, 0) >= 0:
			return "", fmt.Errorf("%s is a binary file", path)
		case n < offset:
		case text.Len()+len(line) > domain.MaxOutput-100:
			return text.String() + fmt.Sprintf("[more follows: read again with offset %d]", n), nil
		default:
			text.WriteString(strings.ToValidUTF8(string(line), "?") + "\n")
		}
	}
	if err := lines.Err(); err != nil {
		return "", fmt.Errorf("read %s by lines: %w; use exec_command to see a part of it", path, err)
	}
	return text.String(), nil
}
