package domain_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	plugins "github.com/lintel/lintel/modules/plugins/contract"
	"github.com/lintel/lintel/modules/plugins/domain"
)

// No manifest or marketplace leads out of its plugin's folder.
func FuzzManifest(f *testing.F) {
	f.Add([]byte(`{"name":"p","skills":["./s","../s"],"commands":"c","agents":["/a"],"hooks":{"hooks":{"Stop":[]}},"mcpServers":"m.json"}`))
	f.Add([]byte(`{"name":"m","metadata":{"pluginRoot":"x"},"plugins":[{"name":"p","source":"./s"},{"name":"q","source":{"source":"github","repo":"a/b"}}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		files := fstest.MapFS{
			".claude-plugin/plugin.json": {Data: text}, ".claude-plugin/marketplace.json": {Data: text},
			"s/SKILL.md": {}, "c/a.md": {}, "m.json": {Data: []byte(`{"a":{"command":"b"}}`)},
		}
		root := filepath.FromSlash("/plugins/p")
		if p, err := domain.Read(plugins.Plugin{Name: "p", Root: root}, files, domain.Pin{}); err == nil {
			for _, path := range slices.Concat(p.Skills, p.Commands, p.Roles) {
				if below, err := filepath.Rel(root, path); err != nil || !filepath.IsLocal(below) {
					t.Errorf("%s is outside", path)
				}
			}
		}
		if market, err := domain.ReadMarketplace(files, "m"); err == nil {
			if _, source, err := market.Find("p"); err == nil && source.Path != "" && !filepath.IsLocal(source.Path) {
				t.Errorf("%+v is outside", source)
			}
		}
	})
}

// A location gives a name that is safe for a folder, and is shown without its password.
func FuzzSource(f *testing.F) {
	f.Add("git@a.example:b/../c.git")
	f.Add("%")
	f.Add("a.example/b.tar.gz?c")
	f.Fuzz(func(t *testing.T, location string) {
		if stem := (domain.Source{Location: location}).Stem(); stem != domain.Name(stem) || strings.ContainsAny(stem, `/\`) || strings.HasPrefix(stem, ".") {
			t.Errorf("it is named %q", stem)
		}
		if shown := (domain.Source{Location: "https://me:secret@a.example/" + location}).String(); strings.Contains(shown, "secret") && !strings.Contains(location, "secret") {
			t.Errorf("it is shown as %q", shown)
		}
	})
}
