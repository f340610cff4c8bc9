// Package app weighs an action against the mode, the rules and the thread's earlier answers.
package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	"github.com/lintel/lintel/modules/permission/domain"
)

// Store is where rule files are kept.
type Store interface {
	Read() ([]domain.RuleFile, error)
	// Save adds one rule, so that the next Read of any process has it whole or not at all.
	Save(rule string) error
}

type judge struct {
	place    domain.Place
	parse    func(string) domain.Script
	store    Store
	switches protocol.Granular

	mu      sync.Mutex
	rules   *domain.Rules // nil until an action needs them, and while a file is broken
	settled map[string]bool
}

// New returns one thread's judge. It reads no rule until an action needs one.
func New(place domain.Place, parse func(string) domain.Script, store Store, switches protocol.Granular) permission.Judge {
	return &judge{place: place, parse: parse, store: store, switches: switches, settled: map[string]bool{}}
}

func (j *judge) Decide(setup protocol.Setup, action permission.Action) permission.Decision {
	h := j.hear(setup, action)
	decision := h.decision
	if len(h.concerns) == 0 {
		return decision
	}
	decision.Verdict, decision.ForSession = permission.Ask, true
	var reasons []string
	always := true
	for _, c := range h.concerns {
		if refusal := c.refusal(setup); refusal != "" {
			return permission.Decision{Verdict: permission.Deny, Reason: refusal, Sandbox: h.level}
		}
		reasons = append(reasons, c.reason)
		decision.AlwaysAsk = decision.AlwaysAsk || c.alwaysAsk
		decision.ForSession = decision.ForSession && c.key != ""
		decision.Rules, always = append(decision.Rules, c.rules...), always && len(c.rules) > 0
	}
	if decision.Reason = strings.Join(reasons, "; "); !always {
		decision.Rules = nil
	}
	return decision
}

// Remember keeps only what the question offered, whatever a client answers.
func (j *judge) Remember(setup protocol.Setup, action permission.Action, answer protocol.Decision) error {
	offer := j.Decide(setup, action)
	switch {
	case answer == protocol.AcceptForSession && offer.ForSession:
		concerns := j.hear(setup, action).concerns
		j.mu.Lock()
		defer j.mu.Unlock()
		for _, c := range concerns {
			j.settled[c.key] = true
		}
	case answer == protocol.AcceptAlways:
		j.mu.Lock()
		defer j.mu.Unlock()
		for _, rule := range offer.Rules {
			j.rules = nil
			if err := j.store.Save(rule); err != nil {
				return fmt.Errorf("save the rule %s: %w", rule, err)
			}
		}
	}
	return nil
}

// hear gathers the concerns about an action that no earlier answer has settled.
func (j *judge) hear(setup protocol.Setup, action permission.Action) *hearing {
	h := &hearing{preset: presetOf(setup), action: action, place: j.place, switches: narrowed(j.switches, setup.Granular)}
	if setup.Cwd != "" {
		h.place.Workspace = setup.Cwd
	}
	h.action.Dir = cmp.Or(action.Dir, h.place.Workspace)
	h.decision = permission.Decision{Sandbox: h.level, ReadOnly: true, Reason: "it only reads"}

	if action.Command != "" || action.Host != "" || action.Tool != "" {
		var err error
		if h.rules, err = j.loaded(); err != nil {
			h.refuse("a rule file is broken, and must be mended first: " + err.Error())
			return h
		}
	}
	if action.Command != "" {
		h.command(j.parse(action.Command))
	}
	if len(action.Writes) > 0 || action.Beyond != "" && action.Command == "" {
		h.files()
	}
	if action.Host != "" {
		h.host()
	}
	if action.Tool != "" {
		h.tool()
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	raised := len(h.concerns)
	if h.concerns = slices.DeleteFunc(h.concerns, func(c concern) bool { return j.settled[c.key] }); len(h.concerns) < raised {
		h.decision.Reason = "the user allowed it for this thread"
	}
	return h
}

func (j *judge) loaded() (*domain.Rules, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.rules != nil {
		return j.rules, nil
	}
	files, err := j.store.Read()
	if err == nil {
		j.rules, err = domain.Load(files)
	}
	return j.rules, err
}
