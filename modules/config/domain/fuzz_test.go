package domain_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lintel/lintel/modules/config/domain"
)

type settings struct {
	Model string            `json:"model"`
	Size  *int              `json:"size"`
	On    bool              `json:"on"`
	List  []string          `json:"list"`
	Env   map[string]string `json:"env"`
	Extra any               `json:"extra"`
}

func decode(value domain.Value, err error) (s settings, _ error) {
	if err == nil {
		err = domain.Decode(value, reflect.ValueOf(&s).Elem(), domain.NewEnvironment([]string{"A=b"}))
	}
	return s, err
}

// A file reads the same with a BOM and CRLF, and what it holds can be passed on as JSON.
func FuzzFile(f *testing.F) {
	f.Add("model: ${A}\nsize: 1_000\non: yes\nlist: [a, 'b']\nenv: &e {k: v}\nextra:\n  <<: *e\n  n: [1.5, true, ~, \"${B:-c}\"]\n  t: |\n    text\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "\r\ufeff") || !utf8.ValidString(text) {
			return
		}
		clean, err := decode(domain.ParseFile("f", []byte(text)))
		saved, savedErr := decode(domain.ParseFile("f", []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))))
		if fmt.Sprint(err) != fmt.Sprint(savedErr) || !reflect.DeepEqual(clean, saved) {
			t.Errorf("clean: %+v, %v\nsaved: %+v, %v", clean, err, saved, savedErr)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("%q names no place", err)
		}
		if _, err := json.Marshal(clean); err != nil {
			t.Error(err)
		}
	})
}

// Text that a program has quoted for -c arrives as it was, alone and in a TOML table.
func FuzzOverride(f *testing.F) {
	f.Add(`a = "b", {c: 'd'} \ #`)
	f.Add(`extra."a.b"=[{x = 1}]`)
	f.Fuzz(func(t *testing.T, text string) {
		read := func(pair string) (settings, error) {
			return decode(domain.ParseOverride(1, pair, reflect.TypeFor[settings]()))
		}
		if _, err := read(text); err != nil && !strings.HasPrefix(err.Error(), "-c option 1: ") {
			t.Errorf("%q names no place", err)
		}
		if strings.Contains(text, "$") || !utf8.ValidString(text) {
			return
		}
		quoted, _ := json.Marshal(text)
		if s, err := read("model=" + string(quoted)); err != nil || s.Model != text {
			t.Errorf("alone: %q, %v", s.Model, err)
		}
		if s, err := read(fmt.Sprintf(`env={a = %s, b = "c"}`, quoted)); err != nil || !maps.Equal(s.Env, map[string]string{"a": text, "b": "c"}) {
			t.Errorf("in a table: %q, %v", s.Env, err)
		}
	})
}
