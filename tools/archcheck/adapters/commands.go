package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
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
	root    string
	rules   archcheck.Rules
	checker archcheck.Checker
}

func (r run) baselineFile() string { return filepath.Join(r.root, archcheck.BaselineFile) }

// open returns a run that has no report yet.
func (c Commands) open() (r run, err error) {
	if r.root = findUp(c.Dir, archcheck.PolicyFile); r.root == "" {
		return r, protocol.Errorf(protocol.CodeInvalid, "there is no %s in %s or above it; \"archcheck init\" at the root of the repository writes one", archcheck.PolicyFile, c.Dir)
	}
	if r.rules.Policy, err = readIfPresent(filepath.Join(r.root, archcheck.PolicyFile)); err != nil {
		return r, err
	}
	if r.rules.Baseline, err = readIfPresent(r.baselineFile()); err != nil {
		return r, err
	}
	r.checker, err = c.Open(r.root, r.rules)
	return r, err
}

func (c Commands) run(ctx context.Context) (run, error) {
	r, err := c.open()
	if err != nil {
		return r, err
	}
	r.Report, err = r.checker.Check(ctx)
	return r, cmp.Or(err, r.Misfit)
}

// choose finds the writer of a format.
func choose[W any](format string, writers map[string]W) (W, error) {
	write, known := writers[format]
	if !known {
		return write, protocol.Errorf(protocol.CodeInvalid, "unknown format %q; use one of %s", format, strings.Join(slices.Sorted(maps.Keys(writers)), ", "))
	}
	return write, nil
}

// CheckOptions are the flags of check.
type CheckOptions struct {
	Format string
	// Base is a commit since which the rules must not have been loosened.
	Base string
	// Changed keeps the report to what has changed since Base, or else since HEAD.
	Changed bool
}

// Check prints the report, and writes nothing to the tree.
func (c Commands) Check(ctx context.Context, options CheckOptions) error {
	write, err := choose(options.Format, map[string]func(io.Writer, run) error{"text": writeText, "json": writeJSON, "sarif": writeSARIF, "github": writeGitHub})
	if err != nil {
		return err
	}
	r, err := c.run(ctx)
	if err != nil {
		return err
	}
	if options.Changed || options.Base != "" {
		change, err := c.since(ctx, r, options.Base)
		if err != nil && options.Base != "" && newDisk(r.root, "").fetchBase(ctx, options.Base) {
			change, err = c.since(ctx, r, options.Base)
		}
		if err != nil {
			return err
		}
		if options.Changed {
			r.Report = domain.Narrowed(r.Report, change)
		}
		if options.Base != "" {
			r.Violations = append(r.Violations, change.Loosened...)
		}
	}
	if err := write(c.Out, r); err != nil {
		return fmt.Errorf("print the report: %w", err)
	}
	if len(r.Violations)+len(r.Stale)+len(r.Unchecked) > 0 {
		return ErrFindings
	}
	return nil
}

// since is what has changed since base, or else since HEAD.
func (c Commands) since(ctx context.Context, r run, base string) (protocol.ArchitectureChange, error) {
	change, err := r.checker.Since(ctx, cmp.Or(base, "HEAD"))
	if err == nil && base != "" {
		change.Loosened, err = newDisk(r.root, "").loosened(ctx, base, c.Dir, r.rules)
	}
	return change, err
}

// Init writes an inferred policy and its baseline in Dir. It replaces neither.
func (c Commands) Init(ctx context.Context) error {
	policyFile, baselineFile := filepath.Join(c.Dir, archcheck.PolicyFile), filepath.Join(c.Dir, archcheck.BaselineFile)
	for _, file := range []string{policyFile, baselineFile} {
		if _, err := os.Lstat(file); err == nil {
			return protocol.Errorf(protocol.CodeInvalid, "%s exists already; delete it to start afresh", file)
		}
	}
	rules, err := Infer(ctx, c.Dir)
	if err != nil {
		return err
	}
	policy, policyErr := domain.ParsePolicy(rules.Policy)
	baseline, baselineErr := domain.ParseBaseline(rules.Baseline)
	if err := errors.Join(policyErr, baselineErr); err != nil {
		return err
	}
	if err := replaceFile(baselineFile, rules.Baseline, 0o644); err != nil {
		return err
	}
	if err := replaceFile(policyFile, rules.Policy, 0o644); err != nil {
		return errors.Join(err, os.Remove(baselineFile))
	}
	_, err = fmt.Fprintf(c.Out, "%s: %s\n%s: %s accepted%s\nCommit both. \"archcheck\" now fails on anything new; \"archcheck report\" shows the modules and what was accepted.\n",
		archcheck.PolicyFile, counted(len(policy.Modules), "module"), archcheck.BaselineFile, counted(len(baseline), "violation"), byRule(baseline))
	return err
}

// byRule counts a baseline's entries, in brackets.
func byRule(baseline domain.Baseline) string {
	counts := map[string]int{}
	for _, entry := range baseline {
		counts[entry.Rule]++
	}
	var parts []string
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[rule], " ", rule))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// Update makes the baseline accept exactly today's violations. It refuses while it cannot see them all.
func (c Commands) Update(ctx context.Context) error {
	r, err := c.run(ctx)
	if err != nil {
		return err
	}
	baseline, refused := domain.Accept(slices.Concat(r.Violations, r.Baselined))
	if len(refused)+len(r.Unchecked) > 0 {
		return errors.Join(writeText(c.Out, run{Report: archcheck.Report{Violations: refused, Unchecked: r.Unchecked}}),
			errors.New("the baseline is unchanged, because it cannot cover what is listed above"))
	}
	if err := replaceFile(r.baselineFile(), baseline.Encode(), 0o644); err != nil {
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
		if err := replaceFile(r.baselineFile(), baseline, 0o644); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(c.Out, "%s: %d removed, %d lowered\n", archcheck.BaselineFile, len(r.Stale), changed-len(r.Stale))
	if len(r.Unchecked) > 0 {
		return errors.New(strings.Join(r.Unchecked, "\n"))
	}
	return err
}
