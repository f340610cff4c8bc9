//go:build integration && linux

package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/programs"
)

// TestExecpolicyAgreesWithCodex wants the same bytes from both programs, and the same files refused.
func TestExecpolicyAgreesWithCodex(t *testing.T) {
	lintel, codex := filepath.Join(programs.Dir(t), "lintel"), filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "bin", "codex")
	dir := t.TempDir()
	compare := func(rules, args string, loads bool) {
		t.Helper()
		file := filepath.Join(dir, "a.rules")
		if err := os.WriteFile(file, []byte(rules+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		var printed []string
		for _, program := range []string{lintel, codex} {
			cmd := exec.Command("unshare", slices.Concat([]string{"-rn", program, "execpolicy", "check", "-r", file}, strings.Fields(args))...)
			cmd.Env = append(os.Environ(), "CODEX_HOME="+dir, "RUST_BACKTRACE=0")
			out, err := cmd.Output()
			if (err == nil) != loads {
				t.Errorf("%s on %s: %v", program, rules, err)
			}
			printed = append(printed, string(out))
		}
		if printed[0] != printed[1] {
			t.Errorf("%s\n%s\nlintel: %scodex:  %s", rules, args, printed[0], printed[1])
		}
	}
	for _, rules := range []string{
		`prefix_rule(pattern=["git", ["push", "fetch"]], decision="prompt", justification="é <b>", match=["git 'push' | a", ["git", "fetch"]], not_match=["git"])` +
			"\n" + `prefix_rule(["git"])` + "\n" + `prefix_rule([["ls", "git"], "push"], "forbidden")`,
		`prefix_rule(["git"], match=["/usr/bin/git a"])` + "\r\n" + `host_executable(name="git", paths=["/usr/bin/git"])`,
		"def ban(x):\n    prefix_rule([x], 'forbidden')\nfor x in ['ls', '/bin/git']:\n    ban(x)\nnetwork_rule('A.example:443', 'https', 'deny')",
	} {
		for _, args := range []string{
			"git push -f", "git", "ls push", "cat a", "/usr/bin/git push", "--pretty git fetch", "--pretty cat",
			"--resolve-host-executables /usr/bin/git push", "--resolve-host-executables /bin/git push",
		} {
			compare(rules, args, true)
		}
	}
	for _, rules := range []string{
		`prefix_rule([])`, `prefix_rule(["a", []])`, `prefix_rule(["a", 1])`, `prefix_rule("a")`, `prefix_rule(["a"], "deny")`,
		`prefix_rule(["a"], justification=" ")`, `prefix_rule(["a"], match=["b"])`, `prefix_rule(["a"], not_match=["a b"])`,
		`prefix_rule(["a"], match=[""])`, `prefix_rule(["a"]`, `network_rule("*.a.example", "https", "allow")`,
		`network_rule("https://a.example", "https", "allow")`, `network_rule("a.example", "ftp", "allow")`,
		`host_executable("a", ["a"])`, `host_executable("a", ["/bin/b"])`, `load("b.rules", "b")`,
	} {
		compare(rules, "a", false)
	}
}
