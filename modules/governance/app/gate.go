// Package app is the architecture gate.
package app

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lintel/lintel/contracts/protocol"
	governance "github.com/lintel/lintel/modules/governance/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// Disk is where rules are found and where approved rules are held.
type Disk interface {
	// Above lists the governed folders that hold dir, and Below those a short way under it.
	Above(dir string) []string
	Below(dir string) []string
	// Rules reads the files at root. A missing one is nil.
	Rules(root string) (archcheck.Rules, error)
	// RuleFiles gives the paths of the policy and the baseline, with links resolved.
	RuleFiles(root string) (policy, baseline string)
	// Mode gives a file's permissions.
	Mode(path string) fs.FileMode
	// Held returns what Hold stored, or nil.
	Held(root string) (*archcheck.Rules, error)
	// Hold stores the approved rules out of commands' reach; nil forgets them.
	Hold(root string, rules *archcheck.Rules) error
}

type gate struct {
	disk    Disk
	open    archcheck.Open
	patches patch.Engine
	running func() bool
	added   []string

	// abandon ends the reading that Begin started.
	abandon atomic.Pointer[context.CancelFunc]

	mu       sync.Mutex
	turn     string
	trees    map[string]*tree // by root; those that this turn may have changed
	watched  bool             // whether this turn has run a command
	holding  map[string]bool  // roots whose rules this thread has left held
	declined map[string]bool  // changes of rules and headers that a person has declined
	headers  *headers
}

// New makes the gate of one thread. running says whether its commands still run in the background,
// and added are the folders that they may change besides the working folder.
func New(disk Disk, open archcheck.Open, patches patch.Engine, running func() bool, added ...string) governance.Gate {
	return &gate{
		disk: disk, open: open, patches: patches, running: running, added: added,
		holding: map[string]bool{}, declined: map[string]bool{}, headers: &headers{own: map[string]bool{}},
	}
}

func (g *gate) enter(turn tools.Turn) {
	if g.trees == nil || g.turn != turn.ID {
		g.leave()
		g.turn, g.trees, g.watched = turn.ID, map[string]*tree{}, false
	}
}

// leave notes what the turn still holds: one that was interrupted has not settled.
func (g *gate) leave() {
	for root, t := range g.trees {
		g.holding[root] = g.holding[root] || t.held && g.watched
	}
}

func (g *gate) tree(root string) *tree {
	if g.trees[root] == nil {
		g.trees[root] = newTree(g.disk, g.open, root, g.headers)
	}
	return g.trees[root]
}

func (g *gate) Begin(ctx context.Context, turn tools.Turn) {
	g.mu.Lock()
	if g.turn == turn.ID {
		g.mu.Unlock()
		return
	}
	g.enter(turn)
	ctx, cancel := context.WithCancel(ctx)
	g.abandon.Store(&cancel)
	go func() {
		defer g.mu.Unlock()
		defer cancel()
		if g.running() {
			g.watch(ctx, turn.Cwd)
			return
		}
		for _, root := range g.disk.Above(turn.Cwd) {
			_, _ = g.tree(root).scan(ctx) // a scan that fails is tried again where it matters
		}
	}()
}

func (g *gate) Judge(ctx context.Context, turn tools.Turn, action tools.Action) tools.Ruling {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.enter(turn)
	if len(action.Plan.Changes) > 0 {
		return g.judgeEdit(ctx, action.Plan)
	}
	g.headers.ran(action.Effect.Command + action.Effect.Typed)
	if dir := action.Effect.Dir; dir != "" && dir != turn.Cwd {
		// Those above the working folder are left to Settle, which can tell whether a command made them.
		known := g.disk.Above(turn.Cwd)
		for _, root := range g.disk.Above(dir) {
			if !slices.Contains(known, root) {
				g.tree(root)
			}
		}
	}
	return g.watch(ctx, turn.Cwd)
}

// watch prepares for a command or another program's tool, whose changes can only be judged afterwards.
func (g *gate) watch(ctx context.Context, dir string) tools.Ruling {
	if !g.watched {
		g.watched = true
		for _, dir := range append([]string{dir}, g.added...) {
			for _, root := range slices.Concat(g.disk.Above(dir), g.disk.Below(dir)) {
				g.tree(root)
			}
		}
	}
	for _, t := range g.trees {
		if err := t.watch(ctx); err != nil {
			return tools.Ruling{AlwaysAsk: "the architecture policy cannot be guarded: " + err.Error()}
		}
	}
	return tools.Ruling{}
}

func (g *gate) judgeEdit(ctx context.Context, plan patch.Plan) tools.Ruling {
	byRoot := map[string][]patch.Change{}
	for _, change := range plan.Changes {
		dir := filepath.Dir(change.Path)
		roots := g.disk.Above(dir)
		if strings.EqualFold(filepath.Base(change.Path), archcheck.PolicyFile) && !slices.Contains(roots, dir) {
			roots = append(roots, dir)
		}
		for _, root := range roots {
			byRoot[root] = append(byRoot[root], change)
		}
	}

	var ruling tools.Ruling
	var done []func()
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		part := g.tree(root).judge(ctx, byRoot[root])
		ruling.Violations = append(ruling.Violations, part.Violations...)
		ruling.AlwaysAsk = join(ruling.AlwaysAsk, part.AlwaysAsk)
		done = append(done, part.Done)
	}
	ruling.Done = func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		for _, f := range done {
			f()
		}
		g.headers.edited(plan)
	}
	return ruling
}

func (g *gate) Settle(ctx context.Context, turn tools.Turn) protocol.ArchitectureCheck {
	// Any change has waited for that reading, so if it still runs, nothing needs it.
	if cancel := g.abandon.Load(); cancel != nil {
		(*cancel)()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.enter(turn)
	for _, root := range g.disk.Above(turn.Cwd) {
		if g.watched && g.trees[root] == nil {
			g.tree(root).appeared()
		}
		g.tree(root)
	}

	var check protocol.ArchitectureCheck
	for _, root := range slices.Sorted(maps.Keys(g.trees)) {
		t := g.trees[root]
		unapproved, err := g.reconcile(ctx, turn, t)
		if err != nil {
			check.Unchecked = join(check.Unchecked, err.Error())
		}
		check.Unapproved = append(check.Unapproved, unapproved...)
		violations, pruned, err := t.settle(ctx, func(plan patch.Plan) error {
			defer turn.Changing(ctx, plan)()
			return g.patches.Apply(plan)
		}, func(question string) bool {
			return g.allowed(ctx, turn, root+question, protocol.Approval{Reason: question})
		}, len(unapproved) == 0)
		if err != nil {
			check.Unchecked = join(check.Unchecked, err.Error())
		}
		check.Violations = append(check.Violations, violations...)
		check.Pruned += pruned
	}
	return check
}

// reconcile brings the approved rules and those on the disk together where it may, and returns the
// files in which they still differ.
func (g *gate) reconcile(ctx context.Context, turn tools.Turn, t *tree) ([]string, error) {
	found, err := g.disk.Rules(t.root)
	if err != nil {
		return nil, err
	}
	// With no command since the rules were last seen, only a person can have changed them.
	if reason := t.objection(found); reason != "" && (t.held || g.watched) {
		plan := t.rulesPlan(found)
		content := t.root + string(found.Policy) + string(found.Baseline)
		question := protocol.Approval{Reason: "Without approval, " + reason + ". Keep this change?", Changes: g.patches.Describe(plan)}
		if !g.allowed(ctx, turn, content, question) {
			var files []string
			for _, change := range plan.Changes {
				files = append(files, change.Path)
			}
			return files, t.hold()
		}
	}
	t.approve(found)
	if g.holding[t.root] = t.held && g.running(); g.holding[t.root] {
		return nil, t.hold()
	}
	return nil, t.release()
}

// allowed puts a question, unless a person has already declined the change that key stands for.
func (g *gate) allowed(ctx context.Context, turn tools.Turn, key string, question protocol.Approval) bool {
	g.declined[key] = g.declined[key] || !turn.Ask(ctx, question).Decision.Yes()
	return !g.declined[key]
}

func (g *gate) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.leave()
	var errs []error
	for root, holding := range g.holding {
		if !holding {
			continue
		}
		a := approved{disk: g.disk, open: g.open, root: root}
		a.load()
		if found, err := g.disk.Rules(root); err == nil && a.objection(found) == "" {
			errs = append(errs, a.release())
		}
	}
	return errors.Join(errs...)
}

func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "; " + b
}
