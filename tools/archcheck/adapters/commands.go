package adapters

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// ErrFindings says that a command's output lists what fails the check.
var ErrFindings = errors.New("the check fails")

// Commands are those of the archcheck program. Each obeys the nearest policy in or above Dir.
type Commands struct {
	Dir  string // absolute
	Open archcheck.Open
	Out  io.Writer
}

// run is a finished check.
type run struct {
	archcheck.Report
	checker      archcheck.Checker
	baselineFile string
}

func (c Commands) run(ctx context.Context) (r run, err error) {
	root := findUp(c.Dir, archcheck.PolicyFile)
	if root == "" {
		return r, &protocol.Error{Code: protocol.CodeInvalid, Message: fmt.Sprintf(
			"there is no %s in %s or above it; write one at the root of the repository (\"archcheck --help\" shows an example)", archcheck.PolicyFile, c.Dir)}
	}
	r.baselineFile = filepath.Join(root, archcheck.BaselineFile)
	var rules archcheck.Rules
	if rules.Policy, err = readIfPresent(filepath.Join(root, archcheck.PolicyFile)); err != nil {
		return r, err
	}
	if rules.Baseline, err = readIfPresent(r.baselineFile); err != nil {
		return r, err
	}
	if r.checker, err = c.Open(root, rules); err != nil {
		return r, err
	}
	r.Report, err = r.checker.Check(ctx)
	return r, cmp.Or(err, r.Misfit)
}

// Check prints the report as text or json, and writes nothing to the tree.
func (c Commands) Check(ctx context.Context, format string) error {
	write := map[string]func(io.Writer, archcheck.Report) error{"text": writeText, "json": writeJSON}[format]
	if write == nil {
		return &protocol.Error{Code: protocol.CodeInvalid, Message: fmt.Sprintf("unknown format %q; use text or json", format)}
	}
	r, err := c.run(ctx)
	if err != nil {
		return err
	}
	if err := write(c.Out, r.Report); err != nil {
		return fmt.Errorf("print the report: %w", err)
	}
	if len(r.Violations)+len(r.Stale)+len(r.Unchecked) > 0 {
		return ErrFindings
	}
	return nil
}

// Update makes the baseline accept exactly today's violations. It refuses while it cannot see them all.
func (c Commands) Update(ctx context.Context) error {
	r, err := c.run(ctx)
	if err != nil {
		return err
	}
	baseline, refused := domain.Accept(slices.Concat(r.Violations, r.Baselined))
	if len(refused)+len(r.Unchecked) > 0 {
		return errors.Join(writeText(c.Out, archcheck.Report{Violations: refused, Unchecked: r.Unchecked}),
			errors.New("the baseline is unchanged, because part of the code could not be checked"))
	}
	if err := replaceFile(r.baselineFile, baseline.Encode(), 0o644); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.Out, "%s: %d accepted, of which %d new or raised; %d removed\n", archcheck.BaselineFile, len(baseline), len(r.Violations), len(r.Stale))
	return err
}

// Prune removes stale entries from the baseline and lowers its ceilings.
func (c Commands) Prune(ctx context.Context) error {
	r, err := c.run(ctx)
	if err != nil {
		return err
	}
	baseline, changed := r.checker.Prune(r.Report)
	if changed > 0 {
		if err := replaceFile(r.baselineFile, baseline, 0o644); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(c.Out, "%s: %d removed, %d lowered\n", archcheck.BaselineFile, len(r.Stale), changed-len(r.Stale))
	if len(r.Unchecked) > 0 {
		return errors.New(strings.Join(r.Unchecked, "\n"))
	}
	return err
}

func writeJSON(w io.Writer, report archcheck.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

func writeText(w io.Writer, report archcheck.Report) error {
	out := bufio.NewWriter(w)
	list := func(prefix string, violations []protocol.Violation) {
		for _, v := range violations {
			v.File, v.Rule = domain.Printable(v.File), domain.Printable(v.Rule)
			fmt.Fprintf(out, "%s%s\n", prefix, v)
		}
	}
	list("", report.Violations)
	list("stale baseline entry: ", report.Stale)
	for _, line := range report.Unchecked {
		fmt.Fprintf(out, "unchecked: %s\n", line)
	}
	noun := "violations"
	if len(report.Violations) == 1 {
		noun = "violation"
	}
	fmt.Fprintf(out, "%d %s, %d baselined, %d stale", len(report.Violations), noun, len(report.Baselined), len(report.Stale))
	if len(report.Unchecked) > 0 {
		fmt.Fprintf(out, ", %d unchecked", len(report.Unchecked))
	}
	fmt.Fprintln(out)
	return out.Flush()
}
