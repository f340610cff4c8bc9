package adapters

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// textPrinter keeps standard output for the last message, so that a script can capture it.
type textPrinter struct {
	stdout, stderr io.Writer
	cwd, last      string
	reviewJSON     bool
	phase          string // of a workflow
	// pursuing says that another turn follows this one, and agents has each subagent's last status.
	pursuing bool
	agents   map[string]protocol.SubagentStatus
}

func (p *textPrinter) thread(thread protocol.Thread) error {
	p.cwd, p.pursuing = thread.Cwd, active(thread.Goal)
	say(p.stderr, "thread %s (%s, %s mode)", thread.ID, thread.Model, thread.Mode)
	return nil
}

func (p *textPrinter) event(body protocol.EventBody) error {
	switch body := body.(type) {
	case protocol.ItemStarted:
		p.start(body.Item.Body)
	case protocol.ItemCompleted:
		p.complete(body.Item.Body)
	case protocol.Retrying:
		say(p.stderr, "%s", retryText(body))
	case protocol.PlanUpdated:
		for _, step := range body.Plan {
			say(p.stderr, "plan: [%s] %s", step.Status, step.Step)
		}
	case protocol.WorkflowChanged:
		if body.Printed != "" {
			say(p.stderr, "%s", body.Printed)
		} else if body.Run.Phase != p.phase {
			p.phase = body.Run.Phase
			say(p.stderr, "phase: %s", p.phase)
		}
	case protocol.Warning:
		say(p.stderr, "warning: %s", body.Message)
	case protocol.GoalUpdated:
		p.pursuing = active(&body.Goal)
	case protocol.SubagentChanged:
		p.subagent(body.Agent)
	case protocol.TurnCompleted:
		defer p.usage(body.Turn.Usage)
		if body.Turn.Status == protocol.TurnDone && p.last != "" && !p.pursuing {
			_, err := fmt.Fprintln(p.stdout, plaintext.Prose(p.last))
			return err
		}
		p.remark()
	}
	return nil
}

func (p *textPrinter) subagent(agent protocol.Subagent) {
	switch was := p.agents[agent.ID]; {
	case was == agent.Status:
		if agent.Activity != "" {
			say(p.stderr, "[%s] %s", agent.Name, agent.Activity)
		}
	case agent.Status == protocol.SubagentRunning:
		say(p.stderr, "[%s] started: %s", agent.Name, agent.Task)
	case agent.Status == protocol.SubagentErrored:
		say(p.stderr, "[%s] failed: %s", agent.Name, agent.Message)
	default:
		say(p.stderr, "[%s] %s", agent.Name, agent.Status)
	}
	p.agents[agent.ID] = agent.Status
}

func (p *textPrinter) usage(u protocol.Usage) {
	cost := ""
	if u.Cost > 0 {
		cost = fmt.Sprintf(", $%.4f", u.Cost)
	}
	if u.InputTokens > 0 {
		say(p.stderr, "tokens: %d in (%d cached), %d out%s", u.InputTokens, u.CachedInputTokens, u.OutputTokens, cost)
	}
}

// remark prints a message that turned out not to be the last.
func (p *textPrinter) remark() {
	if p.last != "" {
		say(p.stderr, "%s", p.last)
		p.last = ""
	}
}

func (p *textPrinter) start(body protocol.ItemBody) {
	switch body := body.(type) {
	case protocol.AgentMessage, protocol.SubagentCall, protocol.FileChange:
		p.remark()
	case protocol.CommandExecution:
		p.remark()
		say(p.stderr, "$ %s", body.Command)
	case protocol.McpToolCall:
		p.remark()
		say(p.stderr, "%s", strings.TrimSpace(body.Server+"."+body.Tool+" "+body.Subject))
	case protocol.ToolUse:
		p.remark()
		say(p.stderr, "%s", strings.TrimSpace(body.Verb+" "+body.Subject))
	}
}

func (p *textPrinter) complete(body protocol.ItemBody) {
	switch body := body.(type) {
	case protocol.AgentMessage:
		if !body.Abandoned {
			p.last = body.Text
		}
	case protocol.CommandExecution:
		if output := strings.TrimRight(body.AggregatedOutput, "\n"); output != "" {
			say(p.stderr, "%s", output)
		}
		if body.Stopped != "" {
			say(p.stderr, "stopped: %s", body.Stopped)
		} else if body.ExitCode != nil && *body.ExitCode != 0 {
			say(p.stderr, "exit code %d", *body.ExitCode)
		}
		p.outcome(body.Outcome)
	case protocol.FileChange:
		p.edit(body)
		p.outcome(body.Outcome)
	case protocol.McpToolCall:
		p.outcome(body.Outcome)
	case protocol.ToolUse:
		p.outcome(body.Outcome)
	case protocol.SubagentCall:
		p.outcome(body.Outcome)
	case protocol.Review:
		if p.last = body.Text; p.reviewJSON {
			encoded, _ := json.MarshalIndent(body, "", "  ") // it holds only text and numbers
			p.last = string(encoded)
		}
	case protocol.WebSearch:
		say(p.stderr, "web search: %s", body.Query)
	case protocol.ContextCompaction:
		if body.TokensAfter > 0 {
			say(p.stderr, "compacted from %d to %d tokens: %s", body.TokensBefore, body.TokensAfter, body.Reason)
		}
	case protocol.ArchitectureCheck:
		if n := len(body.Violations); n > 0 {
			say(p.stderr, "architecture: new violations: %d", n)
		}
		if body.Pruned > 0 {
			say(p.stderr, "architecture: baseline entries pruned: %d", body.Pruned)
		}
	}
}

// edit names the files only once it is known whether they changed.
func (p *textPrinter) edit(edit protocol.FileChange) {
	for _, change := range edit.Changes {
		verb := change.Kind.Type
		if edit.Status != protocol.Completed {
			verb = "did not " + verb
		}
		say(p.stderr, "%s %s", verb, strings.TrimPrefix(change.Path, p.cwd+string(filepath.Separator)))
	}
}

func (p *textPrinter) outcome(outcome protocol.Outcome) {
	if outcome.Reason != "" {
		say(p.stderr, "%s: %s%s", outcome.Status, outcome.Reason, listed(outcome.Violations))
	}
}
