package editor

const mostUndos = 200

// past holds the states that undo and redo lead to, the nearest last.
type past struct{ before, after []state }

func (p *past) remember(s state) {
	p.before, p.after = append(p.before[max(len(p.before)-mostUndos, 0):], s), nil
}

func (p *past) undo(now state) state { return travel(&p.before, &p.after, now) }
func (p *past) redo(now state) state { return travel(&p.after, &p.before, now) }

func travel(from, to *[]state, now state) state {
	if len(*from) == 0 {
		return now
	}
	then := (*from)[len(*from)-1]
	*from, *to = (*from)[:len(*from)-1], append(*to, now)
	return then
}
