package adapters

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/tools/generate/domain"
)

const schemaFolder = "contracts/schema/"

// outputs gives the text of each generated file, by its path from the root.
func outputs(root string) (map[string]string, error) {
	src, err := load(root, "./contracts/protocol", "./cmd/lintel", "./modules/...")
	if err != nil {
		return nil, err
	}
	protocol, errProtocol := protocolSchema(src)
	settings, errSettings := settingsSchema(src)
	tools, errTools := toolsSchema(src)
	architecture, errGraph := withGraph(root)
	if err := errors.Join(errProtocol, errSettings, errTools, errGraph); err != nil {
		return nil, err
	}
	files := map[string]string{
		"contracts/typescript/src/types.ts":         domain.TypeScriptTypes(protocol),
		"contracts/typescript/src/operations.ts":    domain.TypeScriptMethods(protocol),
		"contracts/python/lintel_sdk/models.py":     domain.PythonModels(protocol),
		"contracts/python/lintel_sdk/operations.py": domain.PythonMethods(protocol),
		"docs/protocol.md":                          domain.Page(protocol),
		architecturePage:                            architecture,
	}
	for name, schema := range map[string]*domain.Schema{"protocol": protocol, "settings": settings, "tools": tools} {
		text, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			return nil, fmt.Errorf("encode the schema of the %s: %w", name, err)
		}
		files[schemaFolder+name+".json"] = string(text) + "\n"
	}
	return files, nil
}

// eachStale calls do for each generated file that is missing or differs, in the module that holds dir.
func eachStale(dir string, do func(root, path, text string) error) error {
	root, err := moduleRoot(dir)
	if err != nil {
		return err
	}
	files, err := outputs(root)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		// Git may have given the checkout CRLF line ends.
		if old, _ := os.ReadFile(filepath.Join(root, path)); strings.ReplaceAll(string(old), "\r\n", "\n") != files[path] {
			err = errors.Join(err, do(root, path, files[path]))
		}
	}
	return err
}

// Write brings the generated files up to date.
func Write(dir string) error {
	return eachStale(dir, func(root, path, text string) error {
		path = filepath.Join(root, path)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	})
}

// CheckFresh names each file that Write would change.
func CheckFresh(dir string) error {
	return eachStale(dir, func(_, path, _ string) error {
		return fmt.Errorf("%s is stale: run go generate ./... and commit it", path)
	})
}

func moduleRoot(dir string) (string, error) {
	goMod, err := output(dir, "go", "env", "GOMOD")
	return filepath.Dir(goMod), err
}

func output(dir, program string, args ...string) (string, error) {
	var complaint strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("run %s: %w: %s", cmd, err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSpace(string(out)), nil
}
