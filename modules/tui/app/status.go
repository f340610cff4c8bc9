package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

const (
	flashTime = 2500 * time.Millisecond
	// Where the terminal does not report its focus, the user is taken to have looked away after this long.
	attentionSpan = 10 * time.Second
)

// status is what the lines around the editor say besides the state of the thread.
type status struct {
	// message stands in for the status line until a time. leaving says that it asks to confirm an exit.
	message string
	until   time.Time
	leaving bool
	// errand names slow work that is no turn.
	errand    string
	badPolicy bool
	// focus and link are nil until something is known of them.
	focus *Focus
	link  *protocol.LinkChanged
}

func (s *status) flash(message string) {
	s.message, s.until, s.leaving = message, time.Now().Add(flashTime), false
}

func (s *status) flashing() bool {
	if time.Now().After(s.until) {
		s.message = ""
	}
	return s.message != ""
}

func (u *ui) notify(message string) {
	if focus := u.status.focus; focus != nil && !bool(*focus) || focus == nil && u.session.running() && time.Since(u.session.began) > attentionSpan {
		u.term.Notify(text.Row(text.Default.Of(text.OneLine(message[:min(len(message), 400)]))).Clip(120).String())
	}
}

// engine is the address of a remote engine as it may be shown.
func (u *ui) engine() string {
	if address, query, _ := strings.Cut(u.launch.Remote, "?"); strings.Contains(query, "token=") {
		return address
	}
	return u.launch.Remote
}

func (u *ui) banner() []text.Line {
	return text.Row(text.Accent.Bold("Lintel"), text.Muted.Of("  "+cmp.Or(u.engine(), u.desk.Tilde(u.launch.Dir)))).Wrap(u.look().Width, text.Accent.Of("┏┓ "))
}

// farewell is left to the terminal to wrap, so that the command can be copied.
func (u *ui) farewell() []text.Line {
	if !u.session.used {
		return nil
	}
	command := "lintel resume " + u.session.thread.ID
	if u.launch.Remote != "" {
		command += " --remote '" + strings.ReplaceAll(u.engine(), "'", `'\''`) + "'"
	}
	lead := "To go on with this thread:"
	if u.engine() != u.launch.Remote {
		lead = "To go on with this thread, add the token to the address in:"
	}
	return []text.Line{{}, text.Row(text.Muted.Of(lead)), text.Row(text.Accent.Of(command))}
}

// watcher says who owns the turn, if this client does not.
func (u *ui) watcher() string {
	if !u.session.watching() {
		return ""
	}
	lease := u.session.lease
	owner := cmp.Or(lease.Client, "Another client")
	if device := cmp.Or(lease.Device, lease.Host); device != "" {
		owner += " on " + device
	}
	return owner + " owns this turn · " + u.keys.For(keys.TakeOver) + " takes over"
}

func (u *ui) phase(now time.Time) string {
	s := &u.session
	switch {
	case !s.running():
		return u.status.errand
	case s.stopping:
		return "Stopping"
	case s.retry.Attempt > 0 && s.retryAt.After(now):
		return fmt.Sprintf("Trying again in %s", show.Elapsed(s.retryAt.Sub(now)+time.Second-1))
	}
	switch s.phase {
	case protocol.PhaseAwaitingModel:
		return "Waiting for the model"
	case protocol.PhaseStreaming:
		if slices.ContainsFunc(u.transcript.open, func(o *openItem) bool { _, ok := o.Body.(protocol.Reasoning); return ok }) {
			return "Thinking"
		}
		return "Writing"
	case protocol.PhaseSchedulingTools, protocol.PhaseExecutingTools, protocol.PhaseAggregatingResults:
		return "Running tools"
	case protocol.PhaseAwaitingPermission:
		return "Waiting for an answer"
	case protocol.PhaseCompleting, protocol.PhaseError, protocol.PhaseIdle:
		if len(s.work.agents) > 0 {
			return "Waiting for agents"
		}
		return "Checking the changes"
	}
	return "Working"
}

// working says what is going on, if anything is.
func (u *ui) working(now time.Time) []text.Line {
	s, look, phase := &u.session, u.look(), u.phase(now)
	if phase == "" {
		return nil
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	line := text.Row(text.Accent.Of(string(spinner[now.UnixMilli()/pulse.Milliseconds()%int64(len(spinner))])+" "), text.Accent.Of(phase))
	if !s.running() {
		return line.Wrap(look.Width)
	}
	stop := u.keys.For(keys.Interrupt) + " stops"
	if s.watching() || s.stopping {
		stop = ""
	}
	elapsed := show.Elapsed(now.Sub(s.entered))
	if s.retry.Attempt > 0 {
		elapsed = ""
	}
	for _, part := range []string{elapsed, stop} {
		if longer := line.With(text.Muted.Of(" · " + part)); part != "" && longer.Width() <= look.Width {
			line = longer
		}
	}
	lines := []text.Line{line.Clip(look.Width)}
	if s.retry.Attempt > 0 {
		why := look.Aside(fmt.Sprintf("Attempt %d failed: %s", s.retry.Attempt, text.OneLine(s.retry.Error.Message)))
		lines = append(lines, why[:min(len(why), 3)]...)
	} else if s.step != "" {
		lines = append(lines, text.Row(text.Muted.Of("  ● "+text.OneLine(s.step))).Clip(look.Width))
	}
	return append(lines, look.Aside(u.watcher())...)
}

func (u *ui) statusLine() []text.Line {
	s, look := &u.session, u.look()
	if u.status.flashing() {
		return text.Row(text.Yellow.Of(u.status.message)).Wrap(look.Width, text.Spaces(2))
	}
	var parts []text.Span
	if link := u.status.link; link != nil && !link.Up {
		parts = append(parts, text.Red.Bold(strings.TrimSuffix("reconnecting: "+link.Reason, ": ")))
	}
	if s.thread.ID == "" {
		return look.Hints(append(parts, text.Muted.Of("starting…"))...)
	}
	model := s.thread.Model
	if look.Width < 72 {
		model = model[strings.LastIndexByte(model, '/')+1:]
	}
	colours := map[protocol.Mode]text.Colour{protocol.ModePlan: text.Magenta, protocol.ModeBuild: text.Blue, protocol.ModeEdit: text.Blue, protocol.ModeAuto: text.Accent, protocol.ModeYolo: text.Red}
	parts = append(parts, colours[s.thread.Mode].Of(string(s.thread.Mode)))
	switch s.thread.Sandbox {
	case protocol.SandboxFullAccess:
		parts = append(parts, text.Red.Of("no sandbox"))
	case protocol.SandboxReadOnly:
		parts = append(parts, text.Magenta.Of("read-only"))
	case protocol.SandboxWorkspaceWrite:
	}
	parts = append(parts, text.Muted.Of(strings.TrimSpace(model+" "+s.thread.Effort)))
	if usage := s.thread.TokenUsage; usage.ModelContextWindow > 0 && usage.ContextTokens > 0 {
		percent := (100*usage.ContextTokens + usage.ModelContextWindow - 1) / usage.ModelContextWindow
		colour := map[bool]text.Colour{false: text.Muted, true: text.Yellow}[percent >= 80]
		parts = append(parts, colour.Of(fmt.Sprintf("%d%% context", percent)))
	}
	parts = append(parts, text.Muted.Of(show.Cost(s.thread.TokenUsage.Total.Cost)), u.architectureState())
	if s.goal != nil && s.goal.Status == protocol.GoalActive {
		parts = append(parts, text.Magenta.Of("goal"))
	}
	return look.Hints(append(parts, s.work.counts()...)...)
}

func (u *ui) architectureState() text.Span {
	switch a := u.session.architecture; {
	case u.status.badPolicy:
		return text.Yellow.Of("arch unchecked")
	case a == nil:
		return text.Span{}
	case len(a.Violations) > 0:
		return text.Red.Of(fmt.Sprintf("arch ✗ %d", len(a.Violations)))
	}
	return text.Green.Of("arch ✓")
}
