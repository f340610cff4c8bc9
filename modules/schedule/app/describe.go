package app

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// Gist is the start of a prompt, in one line.
func Gist(prompt string) string {
	const most = 60
	text := []rune(plaintext.Words(prompt))
	if len(text) > most {
		return string(text[:most]) + "…"
	}
	return string(text)
}

// Terms lists a schedule's time, folder and authority, and how it stands, one to a line.
func Terms(s protocol.Schedule) string {
	zone := time.Local
	if t, err := parseTiming(s.ScheduleTime); err == nil {
		zone = t.zone
	}
	clock := func(at int64) string { return time.Unix(at, 0).In(zone).Format("Mon 2006-01-02 15:04 MST") }
	var text strings.Builder
	term := func(name string, parts ...string) {
		var given []string
		for _, part := range parts {
			if part != "" {
				given = append(given, plaintext.Words(part))
			}
		}
		if len(given) > 0 {
			fmt.Fprintf(&text, "%-11s%s\n", name+":", strings.Join(given, ", "))
		}
	}
	term("When", cmp.Or(labelled("cron ", s.Cron), "once"), labelled("off-peak ", s.Window), s.Zone)
	switch {
	case s.Paused:
		term("Next run", "paused")
	case s.NextAt == 0:
		term("Next run", "none")
	default:
		term("Next run", clock(s.NextAt))
	}
	term("Folder", s.Cwd)
	term("Authority", labelled("mode ", string(s.Mode)), labelled("sandbox ", string(s.Sandbox)), labelled("approval policy ", string(s.ApprovalPolicy)))
	term("Model", s.Model, labelled("effort ", s.Effort))
	if run := s.LastRun; run != nil {
		status := strings.Replace(string(run.Status), string(protocol.TurnInProgress), "running", 1)
		term("Last run", clock(run.StartedAt), status, run.Reason, labelled("thread ", run.ThreadID))
	}
	return text.String()
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + value
}

// Describe shows schedules to a person or a model.
func Describe(list ...protocol.Schedule) string {
	var parts []string
	for _, s := range list {
		parts = append(parts, fmt.Sprintf("%-11s%s\n%s", s.ID, Gist(s.Prompt), Terms(s)))
	}
	return strings.Join(parts, "\n")
}
