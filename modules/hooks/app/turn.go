package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	"github.com/lintel/lintel/modules/hooks/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// conversation is the hooks on prompts and endings. The engine calls it from one turn at a time.
type conversation struct {
	*Runner
	// inner is the kit as it was without hooks.
	inner   agent.Kit
	gate    tools.Gate
	started bool
	// opening is what SessionStart has said, until a prompt is admitted.
	opening []*protocol.Message
	settled protocol.ArchitectureCheck
}

// Fit adds the hooks on prompts and endings to a kit.
func (r *Runner) Fit(kit *agent.Kit, gate tools.Gate) {
	c := &conversation{Runner: r, inner: *kit, gate: gate}
	kit.Admit, kit.Stop = c.admit, c.stop
	kit.Settle = func(ctx context.Context, turn tools.Turn) protocol.ArchitectureCheck {
		c.settled = c.inner.Settle(ctx, turn)
		return c.settled
	}
}

func (c *conversation) admit(ctx context.Context, turn tools.Turn, prompt string) (before []*protocol.Message, err error) {
	if !c.started {
		if err := c.start(ctx, turn); err != nil {
			return nil, err
		}
	}
	for _, hook := range c.pick(domain.UserPromptSubmit, nil) {
		reply := c.fire(ctx, turn, hook, "", domain.Object{"prompt": prompt})
		if reply.Verdict == domain.Deny {
			return nil, errors.New("the prompt was not sent, because " + reply.Reason)
		} else if reply.Context != "" {
			before = append(before, &protocol.Message{Role: protocol.RoleNotice, Text: reply.Context})
		}
	}
	if ctx.Err() != nil { // a hook that was cut short has not let the prompt pass
		return nil, context.Cause(ctx)
	}
	var others []*protocol.Message
	if c.inner.Admit != nil {
		if others, err = c.inner.Admit(ctx, turn, prompt); err != nil {
			return nil, err
		}
	}
	before, c.opening = slices.Concat(c.opening, others, before), nil
	return before, nil
}

func (c *conversation) start(ctx context.Context, turn tools.Turn) error {
	for _, warning := range c.Warnings {
		turn.Emit(protocol.Warning{Message: warning})
	}
	source := "startup"
	if c.Thread.Preview != "" {
		source = "resume"
	}
	var told []string
	for _, hook := range c.pick(domain.SessionStart, func(h domain.Hook) bool { return h.Starts(source) }) {
		switch reply := c.fire(ctx, turn, hook, "", domain.Object{"source": source}); {
		case reply.Halt || reply.Verdict == domain.Deny && hook.OnFailure == "block":
			return errors.New("the prompt was not sent, because " + reply.Reason)
		case reply.Verdict == domain.Deny:
			turn.Emit(protocol.Warning{Message: reply.Reason})
		case reply.Context != "":
			told = append(told, reply.Context)
		}
	}
	if c.started = ctx.Err() == nil; c.started && len(told) > 0 {
		c.opening = []*protocol.Message{{Role: protocol.RoleNotice, Topic: "hooks on " + source, Text: strings.Join(told, "\n\n")}}
	}
	return nil
}

// Summarised fires the hooks that are for compaction alone. What the others said at the start has survived it.
func (r *Runner) Summarised(ctx context.Context, setup protocol.Setup) (told []*protocol.Message) {
	turn := r.Host
	turn.Setup = setup
	for _, hook := range r.pick(domain.SessionStart, func(h domain.Hook) bool { return h.Starts("compact") && !h.Starts("startup") }) {
		if reply := r.fire(ctx, turn, hook, "", domain.Object{"source": "compact"}); reply.Verdict == domain.Deny {
			turn.Emit(protocol.Warning{Message: reply.Reason})
		} else if reply.Context != "" {
			told = append(told, &protocol.Message{Role: protocol.RoleNotice, Text: reply.Context})
		}
	}
	return told
}

func (c *conversation) stop(ctx context.Context, turn tools.Turn, last string, again bool) string {
	reasons, halted := c.ending(ctx, turn, last, again)
	if halted {
		return ""
	}
	if len(reasons) == 0 && c.inner.Stop != nil {
		return c.inner.Stop(ctx, turn, last, again)
	}
	return strings.Join(reasons, "\n\n")
}

func (c *conversation) ending(ctx context.Context, turn tools.Turn, last string, again bool) (reasons []string, halted bool) {
	picked := c.pick(domain.Stop, nil)
	if len(picked) == 0 {
		return nil, false
	}
	done := changing(ctx, turn, c.gate)
	for _, hook := range picked {
		reply := c.fire(ctx, turn, hook, "", domain.Object{"stop_hook_active": again, "last_assistant_message": last})
		if reply.Halt {
			halted = true
			turn.Emit(protocol.Warning{Message: "The turn ends, because " + reply.Reason})
		} else if reply.Verdict == domain.Deny {
			reasons = append(reasons, "The turn is not over, because "+reply.Reason)
		}
		if reply.Context != "" {
			reasons = append(reasons, reply.Context)
		}
	}
	done()

	// The gate has had its last word before these hooks ran. Sending the model back gives it another.
	check := c.inner.Settle(ctx, turn)
	if len(check.Violations) > len(c.settled.Violations) || len(check.Unapproved) > len(c.settled.Unapproved) {
		lines := append([]string{"A Stop hook changed files against the architecture policy:"}, check.Unapproved...)
		for _, violation := range check.Violations {
			lines = append(lines, violation.String())
		}
		return append(reasons, strings.Join(lines, "\n")), false
	}
	return reasons, halted
}
