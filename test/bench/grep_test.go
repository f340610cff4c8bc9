//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	builtin "github.com/lintel/lintel/modules/tools/adapters"
	tools "github.com/lintel/lintel/modules/tools/contract"
	workspaces "github.com/lintel/lintel/modules/workspace/adapters"
)

// BenchmarkGrep times the grep tool beside ripgrep in moby. Both must print the same number of lines.
func BenchmarkGrep(b *testing.B) {
	root, err := filepath.EvalSymlinks(installedTree("moby"))
	must(b, err)
	box := sandboxes.Open(sandbox.Scope{Workspace: root, Home: b.TempDir()})
	defer box.Close()
	grep := builtin.Grep(box, workspaces.Walk)

	for _, c := range []struct{ name, pattern string }{
		{"literal", `ErrShortWrite`},
		{"ignore-case", `(?i)unexpected end of`},
		{"alternation", `ErrNoProgress|SetMaxThreads|AfterFunc|LockOSThread`},
		{"regex", `func \(\w+ \*\w+\) Close\w+\(`},
		{"no-literal", `^[A-Z]\w{14,}\s+[a-z]+\s\d+`},
	} {
		b.Run(c.name, func(b *testing.B) {
			var mine, theirs int
			compare(b, "ms", 7, func() float64 {
				began := time.Now()
				arguments, _ := json.Marshal(map[string]string{"pattern": c.pattern})
				action, err := grep.Prepare(b.Context(), tools.Turn{Setup: protocol.Setup{Cwd: root}}, arguments)
				must(b, err)
				result, err := action.Run(b.Context(), tools.Grant{Limit: 1 << 20})
				must(b, err)
				mine = strings.Count(strings.TrimPrefix(result.Text, "No matches.\n"), "\n")
				return ms(time.Since(began))
			}, func() float64 {
				began := time.Now()
				cmd := exec.Command(peer("rg"), "--line-number", "--hidden", "--glob=!.git", c.pattern, ".")
				cmd.Dir = root
				out, err := cmd.Output()
				if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() > 1 {
					must(b, fmt.Errorf("rg: %w", err))
				}
				theirs = strings.Count(string(out), "\n")
				return ms(time.Since(began))
			})
			if mine != theirs {
				b.Errorf("grep found %d lines, and ripgrep %d", mine, theirs)
			}
		})
	}
}
