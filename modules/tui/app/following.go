package app

import (
	"fmt"
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// refresh is how often a view of other work is read again. That work's events do not come to this client.
const refresh = 500 * time.Millisecond

// follow opens a pager at the end of what an operation gives, and keeps it current while the user stays there.
func follow[P, R any](u *ui, p *pager, op protocol.Op[P, R], params P, blocks func(R) []block) {
	var again func()
	take := func(result R) {
		if p.atEnd() {
			p.blocks = blocks(result)
			p.top, p.found.block = p.end(), min(p.found.block, len(p.blocks)-1)
		}
		again()
	}
	again = func() {
		u.link.later(func() func() {
			time.Sleep(refresh)
			return func() {
				switch {
				case !slices.Contains(u.panels.stack, panel(p)):
				case p.atEnd():
					ask(u.link, op, params, take)
				default:
					again()
				}
			}
		})
	}
	ask(u.link, op, params, func(result R) {
		if !u.panels.full() {
			u.panels.open(p)
			take(result)
		}
	})
}

func aside(message string) block {
	return block{render: func(look show.Look) []text.Line { return look.Aside(message) }}
}

// followThread shows another thread than the one in view.
func (u *ui) followThread(id, title string) {
	p := &pager{title: title, landmark: "turns", folds: true}
	follow(u, p, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: id, IncludeTurns: true}, func(read protocol.ThreadResult) []block {
		blocks := threadBlocks(read.Thread)
		for _, agent := range u.session.work.agents {
			if agent.ID == id {
				doing := work{agents: []protocol.Subagent{agent}}
				return append(blocks, block{render: doing.draw})
			}
		}
		if len(blocks) == 0 {
			return []block{aside("The thread is still empty.")}
		}
		return blocks
	})
}

func (u *ui) followJob(job protocol.Job) {
	p := &pager{title: text.OneLine(fmt.Sprintf("Job %d: %s", job.ID, job.Command)), whole: true}
	follow(u, p, protocol.JobList, u.session.ref(), func(jobs protocol.Page[protocol.Job]) []block {
		state := "It has ended, and may have printed more."
		if i := slices.IndexFunc(jobs.Data, func(other protocol.Job) bool { return other.ID == job.ID }); i >= 0 {
			job, state = jobs.Data[i], "It is running."
		}
		if job.Output == "" {
			return []block{aside("No output so far. " + state)}
		}
		output := job.Output
		return []block{{render: func(look show.Look) []text.Line { return look.Output(output) }}, aside(state)}
	})
}
