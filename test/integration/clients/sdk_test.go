//go:build integration

// Package clients runs the SDKs, their examples and an editor against the real program.
package clients

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/puppet"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestMain(m *testing.M) { programs.Main(m) }

const scripts = "test/integration/clients/testdata"

func must(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// checkout copies folders of the repository as a new clone has them, so that an install starts from nothing.
func checkout(t *testing.T, folders ...string) string {
	t.Helper()
	from, to := os.DirFS(programs.Root(t)), t.TempDir()
	for _, folder := range folders {
		err := fs.WalkDir(from, folder, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case slices.Contains([]string{"node_modules", "dist", "__pycache__"}, entry.Name()):
				return fs.SkipDir
			case entry.IsDir():
				return os.MkdirAll(filepath.Join(to, path), 0o755)
			}
			data, err := fs.ReadFile(from, path)
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(to, path), data, 0o644)
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return to
}

func TestTypeScript(t *testing.T) {
	root := checkout(t, "contracts/typescript", "examples/typescript", scripts)
	shown := fromManual(t, "ts sdk", filepath.Join(root, scripts), ".ts", "")
	// The reader brings the token and the package ws, so this one is only compiled.
	fromManual(t, "ts socket", filepath.Join(root, scripts), ".ts", "declare const token: string;\n")
	ws := `declare module "ws" { const Socket: new (url: string, options: object) => WebSocket; export default Socket; }`
	if err := os.WriteFile(filepath.Join(root, scripts, "ws.d.ts"), []byte(ws), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, project := range []string{"examples/typescript", scripts} {
		build := exec.Command("sh", "-c", "npm ci --prefer-offline --no-audit --no-fund && npx --no tsc")
		build.Dir = filepath.Join(root, project)
		must(t, build)
	}
	built := filepath.Join(root, scripts, "dist")
	t.Run("example", func(t *testing.T) { runExample(t, "node", filepath.Join(root, "examples/typescript/dist/main.js")) })
	for _, name := range shown {
		t.Run(name, func(t *testing.T) { runShown(t, "node", filepath.Join(built, name+".js")) })
	}
	t.Run("SDK", func(t *testing.T) { must(t, puppet.Start(t).Command("node", filepath.Join(built, "sdk.js"))) })
	t.Run("reconnect", func(t *testing.T) {
		must(t, puppet.Start(t).Command("node", "--experimental-websocket", filepath.Join(built, "reconnect.js")))
	})
	t.Run("official ACP SDK", func(t *testing.T) {
		said := filepath.Join(t.TempDir(), "said")
		must(t, puppet.Start(t).Command("node", filepath.Join(built, "editor.js"), said))
		validateACP(t, filepath.Join(root, scripts, "node_modules/@agentclientprotocol/sdk/schema/v1/schema.json"), said)
	})
}

func TestPython(t *testing.T) {
	root, environment := checkout(t, "contracts/python", "examples/python", scripts), t.TempDir()
	python := filepath.Join(environment, "bin", "python")
	must(t, exec.Command("python3", "-m", "venv", environment))
	must(t, exec.Command(python, "-m", "pip", "install", "--quiet", filepath.Join(root, "contracts/python")))
	t.Run("example", func(t *testing.T) { runExample(t, python, filepath.Join(root, "examples/python/main.py")) })
	for _, name := range fromManual(t, "python sdk", root, ".py", "") {
		t.Run(name, func(t *testing.T) { runShown(t, python, filepath.Join(root, name+".py")) })
	}
	t.Run("SDK", func(t *testing.T) { must(t, puppet.Start(t).Command(python, filepath.Join(root, scripts, "sdk.py"))) })
}

func runExample(t *testing.T, program, example string) {
	model, err := server.Start(
		scripted.Reply{Calls: []scripted.Call{
			{Name: "write_file", Arguments: []byte(`{"path":"CHANGES.md","content":"# Changes\n"}`)},
			{Name: "exec_command", Arguments: []byte(`{"cmd":"rm CHANGES.md"}`)},
		}},
		scripted.Reply{Text: "There is a changelog.", Deltas: 4},
		scripted.Reply{Text: `{"files": ["CHANGES.md"]}`},
	)
	if err != nil {
		t.Fatal(err)
	}
	stage := puppet.Start(t)
	cmd := stage.Command(program, example, "Add a changelog")
	cmd.Env = append(cmd.Env, "MODEL_URL="+model.URL())
	out := must(t, cmd)
	_, missing := os.Stat(filepath.Join(stage.Work, "CHANGES.md"))
	if err := model.Close(); err != nil || missing != nil || strings.TrimSpace(out) != "There is a changelog.\ncompleted\n"+`{"files":["CHANGES.md"]}` {
		t.Errorf("the model: %v; the file: %v; the output:\n%s", err, missing, out)
	}
}
