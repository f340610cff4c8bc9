//go:build linux

package manual_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/lintel/lintel/test/manual"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

var (
	// attended commands do not run: they need a terminal or a browser, serve until they are stopped, or start
	// a program that the example has made up.
	attended = []string{"lintel", "lintel resume", "lintel fork", "lintel web", "lintel app-server", "lintel acp", "lintel models start", "lintel mcp login", "lintel mcp list"}
	// harmless programs run as they are. Those that install, build or work on a release do not run.
	harmless = []string{"cat", "echo", "cd", "ls"}
	foreign  = []string{"git", "go", "just", "npm", "pip", "tar", "install", "sha256sum", "curl"}
)

// shell parses each command of an example, and runs every statement whose commands can all run.
func shell(d *desk, e manual.Example) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(e.Text), "")
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, statement := range file.Stmts {
		runnable := true
		syntax.Walk(statement, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
				runs, fault := d.prepare(call, statement)
				runnable, err = runnable && runs, errors.Join(err, fault)
			}
			return true
		})
		if runnable {
			must(d.t, syntax.NewPrinter().Print(&script, statement))
			script.WriteString("\n")
		} else {
			d.t.Log("not run:", e.Text[statement.Pos().Offset():statement.End().Offset()])
		}
	}
	if err == nil && script.Len() > 0 {
		_, err = d.run("bash", "-e", "-o", "pipefail", "-c", script.String())
	}
	return err
}

// prepare checks one command, and does for it what the reader would: fill in an id, and say yes.
func (d *desk) prepare(call *syntax.CallExpr, statement *syntax.Stmt) (runs bool, err error) {
	argv, err := expand.Fields(nil, call.Args...)
	if err != nil {
		return false, err
	}
	if !slices.Contains(shipped, argv[0]) {
		return slices.Contains(harmless, argv[0]) || argv[0] == "git" && argv[1] == "diff", d.known(argv)
	}
	parsed, err := d.parse(argv)
	name, rest := strings.Join(parsed.path, " "), strings.Join(parsed.rest, " ")
	switch {
	case err != nil:
		return false, err
	case slices.Contains(attended, name) && rest != "--version",
		name == "lintel login" && len(statement.Redirs) == 0 && !strings.Contains(rest, "--remove"),        // asks for the key
		(name == "lintel plugin install" || name == "lintel skills add") && !strings.HasPrefix(rest, "./"): // downloads
		return false, nil
	case name == "archcheck init": // for a repository that has no policy yet
		err = errors.Join(os.Remove(filepath.Join(d.dir, archcheck.PolicyFile)), os.Remove(filepath.Join(d.dir, archcheck.BaselineFile)))
	}
	for i, word := range argv {
		if placeholder.MatchString(word) && word != "HEAD" {
			call.Args[i] = literal(fmt.Sprintf(`"$(%s __complete %s '' 2>/dev/null | sed -n '1{s/\t.*//;p}')"`, argv[0], strings.Join(argv[1:i], " ")))
		}
	}
	if strings.Contains(parsed.help, " --yes ") {
		call.Args = append(call.Args, literal("--yes"))
	}
	return true, err
}

func literal(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

// known checks a command of another program as far as it names something in this repository.
func (d *desk) known(argv []string) error {
	switch {
	case len(argv) > 2 && argv[0] == "go" && argv[1] == "run" && slices.Contains(shipped, strings.TrimPrefix(argv[2], "./cmd/")):
		_, err := d.parse(append([]string{filepath.Base(argv[2])}, argv[3:]...))
		return err
	case len(argv) > 1 && argv[0] == "just":
		if recipes := d.read(filepath.Join(d.root, "justfile")); !strings.Contains(recipes, "\n"+argv[1]+":") && !strings.Contains(recipes, "\n"+argv[1]+" ") {
			return fmt.Errorf("there is no recipe %q", argv[1])
		}
	case slices.Contains([]string{"go", "npm", "pip"}, argv[0]):
		for _, word := range argv[1:] {
			word, _, _ = strings.Cut(strings.Replace(word, "github.com/lintel/lintel/", "./", 1), "@")
			if _, err := os.Stat(filepath.Join(d.root, strings.TrimSuffix(word, "/..."))); strings.HasPrefix(word, "./") && err != nil {
				return err
			}
		}
	case !slices.Contains(harmless, argv[0]) && !slices.Contains(foreign, argv[0]):
		if info, err := os.Stat(filepath.Join(d.root, argv[0])); err != nil || info.IsDir() || info.Mode()&0o100 == 0 {
			return fmt.Errorf("%q is neither a known program nor a script of this repository", argv[0])
		}
	}
	return nil
}

// crontab is a line of one: five fields, then a command.
func crontab(d *desk, e manual.Example) error {
	command := strings.Fields(e.Text)[5:]
	command[0] = filepath.Base(command[0])
	return shell(d, manual.Example{Text: strings.Join(command, " ")})
}

// options has on each line a flag that any command takes.
func options(d *desk, e manual.Example) error {
	return shell(d, manual.Example{Text: "lintel hooks " + strings.ReplaceAll(strings.TrimSpace(e.Text), "\n", "\nlintel hooks ")})
}
