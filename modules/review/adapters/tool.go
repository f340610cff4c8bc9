// Package adapters reads a change from git, and has it reviewed.
package adapters

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	review "github.com/lintel/lintel/modules/review/contract"
	"github.com/lintel/lintel/modules/review/domain"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	subagent "github.com/lintel/lintel/modules/subagent/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// maxDiff bounds the diff in the reviewer's task, in bytes. It reads the rest with its tools.
const maxDiff = 256 << 10

// Ground is what a review works with.
type Ground struct {
	Box    sandbox.Box
	Redact func(string) string
	Run    subagent.Run
	Effect review.Effect
	// Governed reports whether the working folder has a policy.
	Governed func() bool
	// Home is the state folder, and ContextWindow the model's.
	Home          string
	ContextWindow int
}

const description = "Has a second agent review a change, and gives its ranked findings and the change's effect on the architecture. " +
	"The type is uncommittedChanges, baseBranch (with branch), commit (with sha) or custom; instructions say what to look at."

// Tool is the review.Tool.
func Tool(g Ground) tools.Tool {
	tool := tools.Define(review.Tool, description, func(_ context.Context, turn tools.Turn, target protocol.ReviewTarget) (tools.Action, error) {
		if target.Type == protocol.ReviewCustom && strings.TrimSpace(target.Instructions) == "" {
			return tools.Action{}, errors.New("a custom review needs instructions")
		}
		return tools.Action{Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
			result, err := g.review(ctx, turn, target)
			if err != nil {
				return tools.Result{}, err
			}
			show(turn, result)
			value, err := json.Marshal(result)
			return tools.Result{Text: result.Text, Value: value, Summary: fmt.Sprintf("findings: %d", len(result.Findings))}, err
		}}, nil
	})
	tool.Exposure, tool.Scope, tool.ReadOnly = tools.Deferred, tools.Thread, true
	return tool
}

func show(turn tools.Turn, body protocol.ItemBody) {
	item := protocol.Item{ID: rand.Text(), Body: body}
	turn.Emit(protocol.ItemStarted{Item: item})
	turn.Emit(protocol.ItemCompleted{Item: item})
}

func (g Ground) review(ctx context.Context, turn tools.Turn, target protocol.ReviewTarget) (protocol.Review, error) {
	result := protocol.Review{Summary: "There is nothing to review.", Findings: []protocol.Finding{}}
	repo, err := openRepository(ctx, g.Box, turn.Cwd)
	if err != nil {
		return result, err
	}
	// A token is three or four bytes, so this leaves the reviewer most of its window.
	change, err := repo.change(ctx, target, min(maxDiff, g.ContextWindow))
	if err != nil {
		return result, err
	}
	show(turn, protocol.ReviewBegun{Subject: change.Subject})
	if len(change.Files) > 0 || target.Type == protocol.ReviewCustom {
		effect := g.effect(ctx, repo, change, turn.Cwd)
		change.Diff = g.Redact(change.Diff)
		answer, err := g.Run(ctx, turn, subagent.Task{Role: subagent.Reviewer, Prompt: domain.Brief(change, target.Instructions, effect), OutputSchema: protocol.JSON(domain.Schema)})
		if err != nil {
			return result, err
		}
		if err := json.Unmarshal([]byte(answer.Text), &result); err != nil {
			return result, fmt.Errorf("read the reviewer's answer: %w", err)
		}
		for i, finding := range result.Findings {
			result.Findings[i] = repo.place(ctx, change, turn.Cwd, finding)
			result.Findings[i].Source = g.Redact(result.Findings[i].Source)
		}
		domain.Rank(result.Findings)
		result.Architecture = effect
	}
	result.Text = domain.Text(result, change)
	return result, nil
}

// effect is nil where there is no policy. A check that fails is part of the result, and stops no review.
func (g Ground) effect(ctx context.Context, repo repository, change domain.Change, cwd string) *protocol.ArchitectureChange {
	if !g.Governed() {
		return nil
	}
	effect, err := g.measure(ctx, repo, change, cwd)
	if errors.Is(err, protocol.CodeNotFound) {
		return nil
	}
	if err != nil {
		effect.Unchecked = append(effect.Unchecked, err.Error())
	}
	return &effect
}

func (g Ground) measure(ctx context.Context, repo repository, change domain.Change, cwd string) (none protocol.ArchitectureChange, err error) {
	if change.Base == "" {
		return none, errors.New("there is no earlier commit to compare with")
	}
	if change.Commit == "" {
		return g.Effect(ctx, cwd, change.Base, "")
	}
	scratch, err := os.MkdirTemp(g.Home, "review-")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(scratch)
	tree := filepath.Join(scratch, "tree")
	rest, err := filepath.Rel(repo.dir, cwd)
	if err == nil {
		err = os.MkdirAll(filepath.Join(tree, rest), 0o700)
	}
	if err == nil {
		err = repo.checkOut(ctx, change.Commit, tree)
	}
	if err != nil {
		return none, err
	}
	return g.Effect(ctx, filepath.Join(tree, rest), change.Base, scratch)
}
