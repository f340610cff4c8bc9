//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lintel/lintel/test/programs"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// benchModel is one that Codex gives exec_command and apply_patch.
const benchModel = "gpt-5.5"

const commitAll = "git init -q && git add -A && git -c gc.auto=0 -c maintenance.auto=false -c user.name=b -c user.email=b@example.com commit -qm start"

// agent is Lintel or Codex CLI, set up alike: the Responses wire to a scripted model, a sandbox that
// can write in the workspace, and a state folder that lasts from run to run.
type agent struct {
	b                   *testing.B
	program, home, work string
	variable            string // names the state folder
	configFile, config  string // the config's verbs take the model and the base URL
	// private is the MB that the last call of steps ended with, without the mapped pages of files.
	private float64
}

func agents(b *testing.B) (lintel, codex *agent) {
	lintel = &agent{program: ours(b, "lintel"), variable: "LINTEL_HOME", configFile: "config.yaml",
		config: "model: bench/%s\nproviders:\n  bench: {wire: responses, base_url: %q}\n"}
	codex = &agent{program: peer("codex"), variable: "CODEX_HOME", configFile: "config.toml",
		config: `model = %q
model_provider = "bench"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false
features.apps = false
features.daemon_auto_start = false
features.plugins = false
model_providers.bench = {name = "bench", wire_api = "responses", base_url = %q}
`}
	for _, a := range []*agent{lintel, codex} {
		a.b, a.home, a.work = b, b.TempDir(), b.TempDir()
		must(b, os.CopyFS(a.work, os.DirFS(filepath.Join(programs.Root(b), "examples", "shop"))))
		wall(b, a.in(exec.Command("sh", "-c", commitAll)))
	}
	return lintel, codex
}

func (a *agent) in(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir, cmd.Env = a.work, append(os.Environ(), a.variable+"="+a.home, "LINTEL_LOCAL_SERVERS=none")
	return cmd
}

func (a *agent) command(args ...string) *exec.Cmd { return a.in(exec.Command(a.program, args...)) }

// serve points the agent at a new scripted model, which lasts as long as the benchmark.
func (a *agent) serve(script scripted.Script) scripted.Server {
	model, err := server.Serve(script)
	must(a.b, err)
	a.b.Cleanup(func() { must(a.b, model.Close()) })
	must(a.b, os.WriteFile(filepath.Join(a.home, a.configFile), fmt.Appendf(nil, a.config, benchModel, model.URL()), 0o600))
	return model
}

// configure adds to the settings that serve has written.
func (a *agent) configure(settings string) {
	path := filepath.Join(a.home, a.configFile)
	before, err := os.ReadFile(path)
	must(a.b, err)
	must(a.b, os.WriteFile(path, append(before, settings...), 0o600))
}
