package adapters_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/config/adapters"
	config "github.com/lintel/lintel/modules/config/contract"
)

type modelSettings struct {
	Model     string `json:"model,omitempty"`
	Window    int    `json:"model_context_window,omitempty"`
	Providers map[string]struct {
		Wire   string `json:"wire,omitempty"`
		APIKey string `json:"api_key,omitempty"`
	} `json:"providers,omitempty"`
}

type mode string

func (m *mode) UnmarshalText(text []byte) error {
	if *m = mode(text); *m != "plan" && *m != "auto" {
		return errors.New("choose plan or auto")
	}
	return nil
}

type settings struct {
	modelSettings
	Mode    mode              `json:"mode,omitempty"`
	Network *bool             `json:"network,omitempty"`
	Budget  float64           `json:"budget,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Hooks   []struct {
		Matcher string   `json:"matcher"`
		Command []string `json:"command" config:"literal"`
	} `json:"hooks,omitempty"`
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func newSources(t testing.TB) config.Sources {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	write(t, dir, ".git", "")
	return config.Sources{Home: t.TempDir(), Dir: dir}
}

func trust(t testing.TB, sources config.Sources) config.Project {
	t.Helper()
	project, err := adapters.New(sources).Project()
	must(t, err)
	must(t, adapters.New(sources).Trust(project))
	return project
}

// TestLoad runs the cases in testdata. A case is its sources (user, project, env, flags), then the
// settings as JSON (want) or the message (error). Each also runs as a Windows editor would save it.
func TestLoad(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		parts := map[string]string{}
		for _, file := range archive.Files {
			part, name, _ := strings.Cut(file.Name, " ")
			if parts[part] = string(file.Data); part != "want" && part != "error" {
				continue
			}
			t.Run(name, func(t *testing.T) { check(t, parts, strings.Clone) })
			t.Run(name+" with BOM and CRLF", func(t *testing.T) {
				check(t, parts, func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") })
			})
			clear(parts)
		}
	}
}

func check(t *testing.T, parts map[string]string, save func(string) string) {
	sources := newSources(t)
	sources.Environ = strings.Fields(parts["env"])
	sources.Overrides = strings.FieldsFunc(parts["flags"], func(r rune) bool { return r == '\n' })
	write(t, sources.Home, "config.yaml", save(parts["user"]))
	write(t, sources.Dir, ".lintel/config.yaml", save(parts["project"]))
	trust(t, sources)
	var got, want settings
	err := adapters.New(sources).Load(&got)
	if message, ok := parts["error"]; ok {
		shown := strings.NewReplacer(sources.Home, "HOME", sources.Dir, "ROOT", `\`, "/").Replace(invalid(t, err))
		if shown != strings.TrimSpace(message) {
			t.Fatalf("got  %s\nwant %s", shown, message)
		}
		return
	}
	must(t, err)
	must(t, json.Unmarshal([]byte(parts["want"]), &want))
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func invalid(t *testing.T, err error) string {
	t.Helper()
	refusal, ok := errors.AsType[*protocol.Error](err)
	if !ok || refusal.Code != protocol.CodeInvalid {
		t.Fatalf("got %v, want an error with the code %q", err, protocol.CodeInvalid)
	}
	return refusal.Message
}

func TestALinkToMissingSettingsIsAnError(t *testing.T) {
	sources := newSources(t)
	must(t, os.MkdirAll(sources.Home, 0o700))
	must(t, os.Symlink("moved.yaml", filepath.Join(sources.Home, "config.yaml")))
	if message := invalid(t, adapters.New(sources).Load(&struct{}{})); !strings.Contains(message, "moved.yaml") {
		t.Error(message)
	}
}

func TestDefaultsAreKeptAndNotWrittenThrough(t *testing.T) {
	sources := newSources(t)
	sources.Overrides = []string{"env.B=2"}
	shared := map[string]string{"A": "${1}"}
	got := settings{Mode: "auto", Env: shared}
	must(t, adapters.New(sources).Load(&got))
	want := settings{Mode: "auto", Env: map[string]string{"A": "${1}", "B": "2"}}
	if !reflect.DeepEqual(got, want) || len(shared) != 1 {
		t.Fatalf("got %+v, with defaults %v", got, shared)
	}
}
