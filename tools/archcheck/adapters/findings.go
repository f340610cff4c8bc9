package adapters

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	git "github.com/lintel/lintel/modules/git/contract"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

func encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func writeJSON(w io.Writer, r run) error { return encode(w, r.Report) }

func writeText(w io.Writer, r run) error {
	out := bufio.NewWriter(w)
	list := func(prefix string, violations []protocol.Violation) {
		for _, v := range violations {
			v.File, v.Rule = plaintext.InertLine(v.File), plaintext.InertLine(v.Rule)
			fmt.Fprintf(out, "%s%s\n", prefix, v)
		}
	}
	for _, v := range r.Advice {
		fmt.Fprintf(out, "advice: %s:%d: %s: %s\n", v.File, v.Line, v.Rule, v.Message)
	}
	list("", r.Violations)
	list("stale baseline entry: ", r.Stale)
	for _, line := range r.Unchecked {
		fmt.Fprintf(out, "unchecked: %s\n", line)
	}
	fmt.Fprintln(out, r.summary())
	return out.Flush()
}

func (r run) summary() string {
	text := fmt.Sprintf("%s, %d baselined, %d stale", counted(len(r.Violations), "violation"), len(r.Baselined), len(r.Stale))
	if len(r.Unchecked) > 0 {
		text += fmt.Sprintf(", %d unchecked", len(r.Unchecked))
	}
	return text
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// annotation is a finding as a code host shows it: on a file that exists, named from the top of the checkout.
type annotation struct {
	protocol.Violation
	advice bool
}

func (r run) annotations() []annotation {
	prefix := ""
	root, _ := filepath.EvalSymlinks(r.root) // it has just been read
	if top := git.Top(root); top != "" {
		prefix, _ = filepath.Rel(top, root) // one holds the other
	}
	var all []annotation
	add := func(v protocol.Violation, advice bool) {
		v.File = filepath.ToSlash(filepath.Join(prefix, v.File))
		all = append(all, annotation{v, advice})
	}
	for _, v := range r.Violations {
		add(v, false)
	}
	for _, v := range r.Stale {
		v.Message, v.File = fmt.Sprintf("stale baseline entry for %s: %s", v.File, v.Message), archcheck.BaselineFile
		add(v, false)
	}
	for _, v := range r.Advice {
		add(v, true)
	}
	return all
}

// writeGitHub prints workflow commands, which GitHub Actions shows as annotations.
func writeGitHub(w io.Writer, r run) error {
	out := bufio.NewWriter(w)
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	property := func(text string) string {
		return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data(plaintext.InertLine(text)))
	}
	for _, a := range r.annotations() {
		level := "error"
		if a.advice {
			level = "notice"
		}
		fmt.Fprintf(out, "::%s file=%s,line=%d,title=%s::%s\n", level, property(a.File), a.Line, property(a.Rule), data(plaintext.InertLine(a.Message)+"\nFix: "+a.Fix))
	}
	for _, line := range r.Unchecked {
		fmt.Fprintf(out, "::error title=unchecked::%s\n", data(line))
	}
	fmt.Fprintln(out, r.summary())
	return out.Flush()
}
