package adapters

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/acp/domain"
)

// Each line is passed on as it is, or gets one well-formed error, and has no effect on the next.
func FuzzLines(f *testing.F) {
	for _, line := range []string{`{"jsonrpc":"2.0","id":1,"method":"initialize"}`, "\ufeff{\"method\":\"a\"}\r", `{"a":[1],"id":"x","method":`, `[{"id":1}]`, `{"id":{},"method":7}`, `{}`, ` `} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		const next = `{"id":2,"method":"next"}`
		line = strings.ReplaceAll(line, "\n", "") + "\n"
		var passed, told bytes.Buffer
		if err := copyMessages(&passed, strings.NewReader(line+next), &told); err != nil {
			t.Fatal(err)
		}
		line = strings.TrimPrefix(line, "\ufeff")
		if told.Len() == 0 {
			if passed.String() != line+next || strings.TrimSpace(line) != "" && json.Unmarshal([]byte(line), new(map[string]json.RawMessage)) != nil {
				t.Fatalf("the library got %q", &passed)
			}
			return
		}
		var answer struct {
			ID    json.RawMessage
			Error wire.RequestError
		}
		err := json.Unmarshal(told.Bytes(), &answer)
		if err != nil || passed.String() != next || bytes.ContainsAny(answer.ID[:1], "{[tf") || (answer.Error.Code == notJSON) == json.Valid([]byte(line)) {
			t.Fatalf("the editor got %q, and the library %q", &told, &passed)
		}
	})
}

// A prompt loses none of its text, and no file's content can end the fence around it.
func FuzzPrompt(f *testing.F) {
	f.Add(`[{"type":"text","text":"See "},{"type":"resource_link","name":"a","uri":"file:///C:/a%20b#L1"},{"type":"image","mimeType":"image/png","data":"AA=="}]`)
	f.Add(`[{"type":"resource","resource":{"uri":"file:///a.md","text":"` + "```" + `\nx\n"}},{"type":"resource","resource":{"uri":"b","blob":"AA==","mimeType":"image/gif"}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		var prompt []wire.ContentBlock
		if json.Unmarshal([]byte(text), &prompt) != nil {
			return
		}
		input, err := domain.Input(prompt)
		if err != nil {
			return
		}
		var files []string
		for _, attached := range input[1:] {
			if attached.Type == protocol.InputText {
				files = append(files, attached.Text)
			}
		}
		for _, block := range prompt {
			if block.Text != nil && !strings.Contains(input[0].Text, block.Text.Text) {
				t.Fatalf("%q lacks %q", input[0].Text, block.Text.Text)
			}
			if block.Resource == nil || block.Resource.Resource.TextResourceContents == nil {
				continue
			}
			content, file := block.Resource.Resource.TextResourceContents.Text, files[0]
			fence := file[strings.LastIndexByte(file, '\n')+1:]
			if files = files[1:]; strings.Contains(content, fence) || !strings.HasSuffix(file, fence+"\n"+strings.TrimSuffix(content, "\n")+"\n"+fence) {
				t.Fatalf("%q became %q", content, file)
			}
		}
	})
}
