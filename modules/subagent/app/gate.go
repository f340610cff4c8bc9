package app

import (
	"context"
	"maps"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	governance "github.com/lintel/lintel/modules/governance/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Gate is a thread's architecture gate. Subagents that work in its folder during its turn pass the same one,
// so that each edit is judged with all the others in view, and the turn answers for them all.
type Gate struct {
	governance.Gate
	// Post and Above are set for a subagent; Above is its parent's gate.
	Post  *Post
	Above *Gate

	mu   sync.Mutex
	turn string
	// commanders has the threads that ran a command in this turn, each with the one module that it may write.
	commanders map[string]string
}

// inCharge finds the gate that judges this thread now, and restates the turn for it.
func (g *Gate) inCharge(turn tools.Turn) (*Gate, tools.Turn) {
	for ; g.Post != nil && g.Post.sharedTurn() != ""; g = g.Above {
		turn.ID = g.Post.sharedTurn()
	}
	return g, turn
}

func (g *Gate) module() string {
	if g.Post == nil {
		return ""
	}
	return g.Post.member.bounds.Module.ID
}

// Begin implements governance.Gate. A turn that is part of another finds the gate ready.
func (g *Gate) Begin(ctx context.Context, turn tools.Turn) {
	if top, _ := g.inCharge(turn); top == g && (g.Post == nil || !g.Post.member.bounds.ReadOnly) {
		g.Gate.Begin(ctx, turn)
	}
}

// Judge implements governance.Gate.
func (g *Gate) Judge(ctx context.Context, turn tools.Turn, action tools.Action) tools.Ruling {
	top, turn := g.inCharge(turn)
	if len(action.Plan.Changes) == 0 {
		top.mu.Lock()
		if top.turn != turn.ID {
			top.turn, top.commanders = turn.ID, map[string]string{}
		}
		top.commanders[turn.ThreadID] = g.module()
		top.mu.Unlock()
	}
	return top.Gate.Judge(ctx, turn, action)
}

// Settle implements governance.Gate. Edits were judged beforehand, so a subagent is sent back only for what
// its own commands did, and nobody else's can have done. The rest is left to the end of its parent's turn.
func (g *Gate) Settle(ctx context.Context, turn tools.Turn) protocol.ArchitectureCheck {
	top, turn := g.inCharge(turn)
	if g.Post == nil || top == g && g.module() == "" {
		return g.Gate.Settle(ctx, turn)
	}
	top.mu.Lock()
	_, ran := top.commanders[turn.ThreadID]
	ran = ran && top.turn == turn.ID
	top.mu.Unlock()
	if !ran && top != g {
		return protocol.ArchitectureCheck{}
	}
	check := top.Gate.Settle(ctx, turn)
	top.mu.Lock()
	others := maps.Clone(top.commanders)
	top.mu.Unlock()
	delete(others, turn.ThreadID)

	found := check.Violations
	if check.Violations = nil; top != g {
		check = protocol.ArchitectureCheck{}
	}
	for _, v := range found {
		reaches := func(module string) bool { return module == "" || module == v.Module }
		mine := reaches(g.module())
		for _, module := range others {
			mine = mine && !reaches(module)
		}
		if mine {
			check.Violations = append(check.Violations, v)
		}
	}
	return check
}
