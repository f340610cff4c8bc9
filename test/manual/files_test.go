//go:build linux

package manual_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/test/manual"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

func settings(d *desk, e manual.Example) error {
	home := d.t.TempDir()
	d.write(filepath.Join(home, "config.yaml"), e.Text)
	argv := []string{"LINTEL_HOME=" + home}
	for _, variable := range regexp.MustCompile(`\$\{(\w+)\}`).FindAllStringSubmatch(e.Text, -1) {
		argv = append(argv, variable[1]+"=something-secret")
	}
	// A whole turn, with the scripted model in place of the example's, and without its made-up servers.
	var set struct {
		Keys    map[string]string `yaml:"keys"`
		Servers map[string]any    `yaml:"mcp_servers"`
	}
	if err := yaml.Unmarshal([]byte(e.Text), &set); err != nil {
		return err
	}
	argv = append(argv, "lintel", "exec", "--json", "-c", "model=test/scripted", "-c", "model_context_window=200000", "-c", fmt.Sprintf("providers.test={base_url: %q}", d.model.URL()))
	for name := range set.Servers {
		argv = append(argv, "-c", "mcp_servers."+name+".enabled=false")
	}
	out, err := d.run(append(argv, "Look around")...)
	if err != nil || strings.Contains(out, `"type":"error"`) {
		return fmt.Errorf("the settings bring an error or a warning: %w\n%s", err, out)
	}
	_, err = keys.Bind(set.Keys)
	return err
}

// policy is tried in a tree that has a file for each folder that it names.
func policy(d *desk, e manual.Example) error {
	parsed, err := domain.ParsePolicy([]byte(e.Text))
	if err != nil {
		return err
	}
	tree := d.t.TempDir()
	d.write(filepath.Join(tree, "architecture-policy.yaml"), e.Text)
	d.write(filepath.Join(tree, "go.mod"), "module example.com/tree\n")
	for _, module := range parsed.Modules {
		for _, folder := range slices.Concat(module.Roots, module.PublicEntrypoints) {
			d.write(filepath.Join(tree, strings.ReplaceAll(folder, "*", "one"), "file.go"), "package one\n")
		}
	}
	return d.prints("flowchart", "-C", tree, "archcheck", "graph") // not check, which would fail once an exception has expired
}

func rules(d *desk, e manual.Example) error {
	file := filepath.Join(d.t.TempDir(), "example.rules")
	d.write(file, e.Text)
	return d.prints("matchedRules", "lintel", "execpolicy", "check", "-r", file, "true")
}

func patch(d *desk, e manual.Example) error { return d.prints("Success.", "apply_patch", e.Text) }

// front is the value of a key in an example's front matter.
func front(e manual.Example, key string) string {
	_, rest, _ := strings.Cut(e.Text, "\n"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(value, `"`)
}

func lastLine(e manual.Example) string {
	text := strings.TrimSpace(e.Text)
	return text[strings.LastIndex(text, "\n")+1:]
}

func skill(d *desk, e manual.Example) error {
	d.write(filepath.Join(d.home, "skills", "example", "SKILL.md"), e.Text)
	return d.prints(front(e, "description"), "lintel", "skills")
}

func note(d *desk, e manual.Example) error {
	d.write(filepath.Join(d.home, "memory", "global", "example.md"), e.Text)
	return d.prints(front(e, "description"), "lintel", "memory", "list")
}

func role(d *desk, e manual.Example) error {
	d.write(filepath.Join(d.home, "agents", "example.md"), e.Text)
	return d.tells(lastLine(e), "spawn_agent", map[string]any{"task_name": "trial", "agent_type": front(e, "name"), "message": "Go on."})
}

func slashCommand(d *desk, e manual.Example) error {
	d.write(filepath.Join(d.home, "commands", "example.md"), e.Text)
	lintel, err := client.Spawn(d.t.Context(), d.command("lintel", "app-server"), client.Options{})
	if err != nil {
		return err
	}
	defer lintel.Close()
	expanded, err := protocol.Call(d.t.Context(), lintel, protocol.SlashCommandExpand, protocol.SlashCommandExpandParams{Name: "example", Arguments: "4711 soon"})
	if err == nil && (!strings.Contains(expanded.Text, "4711") || strings.ContainsAny(expanded.Text, "$") || strings.Contains(expanded.Text, "---")) {
		err = fmt.Errorf("it expands to %q", expanded.Text)
	}
	return err
}

func cell(d *desk, e manual.Example) error {
	return d.tells("Script completed", "exec", map[string]any{"input": e.Text})
}

func workflow(d *desk, e manual.Example) error {
	file := filepath.Join(d.t.TempDir(), "example.js")
	d.write(file, e.Text)
	_, err := d.run("lintel", "workflow", "run", "--yes", file, "--args", `{"command": "./check.sh", "folders": ["orders", "billing"]}`)
	return err
}
