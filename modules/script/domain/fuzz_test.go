package domain_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/lintel/lintel/modules/script/domain"
)

func FuzzPragma(f *testing.F) {
	for _, options := range []string{`{"yield_time_ms": 500, "max_output_tokens": 3}`, `{"yield_time_ms": 1e308, "max_output_tokens": 0.1}`, `{"yield_time_ms": -1}`, `{"other": 1}`, `null`, `{`} {
		f.Add("// @exec: " + options + "\r\ntext('日本語')")
	}
	f.Fuzz(func(t *testing.T, source string) {
		pragma, err := domain.ReadPragma(source)
		if err != nil {
			return
		}
		if pragma != (domain.Pragma{}) && !strings.HasPrefix(strings.TrimSpace(source), "// @exec:") {
			t.Errorf("%+v comes from no first line", pragma)
		}
		if wait := domain.Milliseconds(pragma.YieldMs, time.Minute); wait < 0 || wait > time.Minute {
			t.Errorf("it waits %v", wait)
		}
		if kept := domain.Budget(source, pragma.MaxTokens); utf8.ValidString(source) && !utf8.ValidString(kept) {
			t.Errorf("it keeps %q", kept)
		}
	})
}

func FuzzQuestion(f *testing.F) {
	f.Add("\uFEFF// A workflow.\r\nreturn `\n```\n`")
	f.Add(strings.Repeat("`", domain.MaxSource-1))
	f.Fuzz(func(t *testing.T, file string) {
		source := domain.Tidy(file)
		if domain.CheckSource(source) != nil {
			return
		}
		fence, rest, _ := strings.Cut(domain.Question("Run it?", source, nil).Text, "js\n")
		if len(fence) < 3 || strings.Contains(source, fence) || rest != source+fence || domain.Visible(source) != source {
			t.Errorf("%.200q is shown as %.200q", source, rest)
		}
	})
}
