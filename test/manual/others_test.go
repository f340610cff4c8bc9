//go:build linux

package manual_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/lintel/lintel/modules/storage/domain"
	"github.com/lintel/lintel/test/manual"
)

// The examples here are written for other programs, so only their side that faces Lintel can be checked.

func editor(d *desk, e manual.Example) error {
	if strings.HasPrefix(e.Kind, "json") && !json.Valid([]byte(e.Text)) {
		return errors.New("it is not JSON")
	}
	args := regexp.MustCompile(`lintel", "?args"? ?[:=] [\[{] ?"([^"]+)"`).FindStringSubmatch(e.Text)
	if args == nil {
		return errors.New("it does not start lintel")
	}
	_, err := d.parse([]string{"lintel", args[1]})
	return err
}

func steps(d *desk, e manual.Example) error {
	var action struct{ Inputs map[string]any }
	var job []struct {
		Uses string
		With map[string]any
	}
	if err := errors.Join(yaml.Unmarshal([]byte(e.Text), &job), yaml.Unmarshal([]byte(d.read(filepath.Join(d.root, "action.yml"))), &action)); err != nil {
		return err
	}
	for _, step := range job {
		if strings.HasPrefix(step.Uses, "lintel/lintel@") {
			for input := range step.With {
				if action.Inputs[input] == nil {
					return fmt.Errorf("the action has no input %q", input)
				}
			}
			return nil
		}
	}
	return errors.New("no step uses the action")
}

func preCommit(d *desk, e manual.Example) error {
	type hook struct{ ID, Entry string }
	var offered []hook
	var config struct{ Repos []struct{ Hooks []hook } }
	if err := errors.Join(yaml.Unmarshal([]byte(e.Text), &config), yaml.Unmarshal([]byte(d.read(filepath.Join(d.root, ".pre-commit-hooks.yaml"))), &offered)); err != nil {
		return err
	}
	for _, h := range offered {
		if h.ID == config.Repos[0].Hooks[0].ID {
			return shell(d, manual.Example{Text: h.Entry})
		}
	}
	return errors.New("there is no such hook")
}

// messages are cut short, so they cannot be sent. Each method and member must be in the protocol's schema.
func messages(d *desk, e manual.Example) (err error) {
	schema := `"method" "params" "result"` + d.read(filepath.Join(d.root, "contracts", "schema", "protocol.json"))
	for _, match := range regexp.MustCompile(`"method":("[^"]+")|("\w+"):`).FindAllStringSubmatch(e.Text, -1) {
		if name := match[1] + match[2]; !strings.Contains(schema, name) {
			err = errors.Join(err, fmt.Errorf("the protocol has no %s", name))
		}
	}
	return err
}

func logLine(_ *desk, e manual.Example) error {
	strict := json.NewDecoder(strings.NewReader(e.Text))
	strict.DisallowUnknownFields()
	return strict.Decode(new(domain.Line))
}

// goClient is the body of a function. It is compiled as if it were in this module, and run.
func goClient(d *desk, e manual.Example) error {
	scratch := d.t.TempDir()
	source, overlay, program := filepath.Join(scratch, "main.go"), filepath.Join(scratch, "overlay.json"), filepath.Join(scratch, "example")
	d.write(source, `package main
import ("context"; "fmt"; "os/exec"; "github.com/lintel/lintel/contracts/client"; "github.com/lintel/lintel/contracts/protocol")
func main() { ctx := context.Background()
`+e.Text+`fmt.Println(result, err) }`)
	d.write(overlay, fmt.Sprintf(`{"Replace": {%q: %q}}`, filepath.Join(d.root, "test", "manual", "example", "main.go"), source))
	build := exec.Command("go", "build", "-overlay", overlay, "-ldflags=-s -w", "-o", program, "./example")
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return d.prints("Done.", program)
}
