package adapters

import (
	"fmt"
	"io"

	"github.com/lintel/lintel/modules/hooks/domain"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// Print lists hooks for a person. Those of one event run in this order. Withheld tells of those that await trust.
func Print(out, problems io.Writer, all []domain.Hook, warnings []string, withheld string) {
	for _, warning := range warnings {
		fmt.Fprintln(problems, "warning:", warning)
	}
	if len(all) == 0 && withheld == "" {
		fmt.Fprintln(out, "No hooks. They come from `hooks` in your config.yaml or a trusted project's, and from plugins.")
	}
	for _, hook := range all {
		line := hook.Describe()
		if hook.Plugin != "" {
			line += " (plugin " + hook.Plugin + ")"
		}
		fmt.Fprintln(out, plaintext.Quote(line))
	}
	if withheld != "" {
		fmt.Fprintln(out, withheld)
	}
}
