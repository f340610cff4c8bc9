package adapters

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const architecturePage = "docs/architecture.md"

// undrawn would only crowd the graph. The page says why, next to it.
const undrawn = "cmd,protocol,disk,plaintext,version,git,launch,yamldoc,server,tui,headless,web,acp,client,generate,release,scripted"

// withGraph is the architecture page with archcheck's present graph in its Mermaid block.
func withGraph(root string) (string, error) {
	const opening, closing = "```mermaid\n", "```\n"
	page, err := os.ReadFile(filepath.Join(root, architecturePage))
	if err != nil {
		return "", err
	}
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		return "", fmt.Errorf("%s has no Mermaid block for the module graph", architecturePage)
	}
	graph, err := output(root, "go", "run", "./cmd/archcheck", "graph", "--reduce", "--omit", undrawn)
	return before + opening + graph + "\n" + closing + after, err
}
