package adapters

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lintel/lintel/contracts/protocol"
)

// maxRead is above the longest prompt or schema that the engine takes, which it refuses in its own words.
const maxRead = 16 << 20

// Prompt joins the prompt argument and what is piped in. With no argument, or -, standard input is
// the prompt, whatever it is.
func Prompt(argument string, stdin *os.File, stderr io.Writer) (string, error) {
	if argument == "-" {
		argument = ""
	}
	if info, err := stdin.Stat(); argument != "" && (err != nil || info.Mode()&fs.ModeType&^fs.ModeNamedPipe != 0) {
		return argument, nil
	}
	defer time.AfterFunc(time.Second, func() { say(stderr, "lintel: reading standard input, until it ends") }).Stop()
	piped, err := text(stdin)
	if argument == "" || strings.TrimSpace(piped) == "" {
		return argument + piped, err
	}
	return argument + "\n\n<stdin>\n" + piped + "\n</stdin>", err
}

// Schema reads the file of an output schema.
func Schema(path string) (protocol.JSON, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeInvalid, "read the output schema: %v", err)
	}
	defer file.Close()
	schema, err := text(file)
	// The model is shown the schema, and needs none of its layout. The engine names a fault in it.
	if compact := new(bytes.Buffer); json.Compact(compact, []byte(schema)) == nil {
		schema = compact.String()
	}
	return append(protocol.JSON{}, schema...), err
}

func text(r io.Reader) (string, error) {
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(r, maxRead), unicode.BOMOverride(transform.Nop)))
	return string(data), err
}
