package domain_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lintel/lintel/modules/tools/domain"
)

const secret = "sk-0123 456789"

func TestScreenWhereverTheOutputIsSplit(t *testing.T) {
	long := strings.Repeat("😀", 16<<10)
	for raw, want := range map[string]string{
		"1%\r50%\r100%\ndone\r\n": "100%\ndone\n",
		"kept\r":                  "kept",
		"\x1b[1;31mred\x1b[0m \x1b]0;title\a\x1b(Bplain": "red plain",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\x1b\\":       "link",
		"-\x1b[1G\x1b[0Kadded 3":                         "added 3",
		"\x1b]never closed\nnext":                        "\nnext",
		"aé\bb\xff":                                      "ab?",
		"key=sk-01\x1b[1m23 456789\n":                    "key=[gone]\n",
		"./some/file.go\x00./other/file.go\x00":          "./some/file.go␀./other/file.go␀",
		long[8:] + secret + long:                         long[8:] + "[gone]" + long,
	} {
		for _, step := range []int{1, 2, 3, 7, 4096} {
			screen := domain.Screen{Redact: strings.NewReplacer(secret, "[gone]").Replace}
			var got strings.Builder
			for i := 0; i < len(raw); i += step {
				part := screen.Write([]byte(raw[i:min(i+step, len(raw))]))
				if got.WriteString(part); !utf8.ValidString(part) {
					t.Fatalf("%.40q gave a part that is not UTF-8", raw)
				}
			}
			if got.WriteString(screen.End()); got.String() != want {
				t.Errorf("%.60q in steps of %d: %.60q", raw, step, got.String())
			}
		}
	}
}

func TestUnfinishedLineKeepsHalfASecret(t *testing.T) {
	for raw, want := range map[string]string{">>> ": ">>> ", "Password:": "Password:", "the key is sk-01": "the key is "} {
		screen := domain.Screen{Redact: strings.Clone}
		if screen.Write([]byte(raw)); screen.Unfinished() != want {
			t.Errorf("%q shows as %q", raw, screen.Unfinished())
		}
	}
}

func TestShortenCutsNoCharacter(t *testing.T) {
	text := "start" + strings.Repeat("😀", 500) + "end"
	for limit := 100; limit < 120; limit++ {
		got := domain.Shorten(text, limit, "; saved")
		if len(got) > limit || !utf8.ValidString(got) || !strings.HasPrefix(got, "start😀") || !strings.HasSuffix(got, "😀end") || !strings.Contains(got, "saved") {
			t.Errorf("limit %d: %q", limit, got)
		}
	}
}

func TestTextAfterBinaryOutputIsKept(t *testing.T) {
	binary, long := strings.Repeat("\x00\x01\xff", 100), strings.Repeat("x", 8<<10-9)
	for raw, want := range map[string]string{
		binary + "a\nb": "",
		binary + "\x1b[31mFAIL\x1b[0m é " + secret + "\n":        "FAIL é [gone]\n",
		strings.Repeat(binary, 30) + secret + "\n" + long + "\n": long + "\n",
	} {
		for _, step := range []int{1, 7, len(raw)} {
			screen := domain.Screen{Redact: strings.NewReplacer(secret, "[gone]").Replace}
			for i := 0; i < len(raw); i += step {
				screen.Write([]byte(raw[i:min(i+step, len(raw))]))
			}
			if got := screen.End(); got != want {
				t.Errorf("in steps of %d: %.40q, want %.40q", step, got, want)
			}
		}
	}
}
