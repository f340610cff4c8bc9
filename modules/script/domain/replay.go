package domain

import (
	"fmt"
	"slices"

	script "github.com/lintel/lintel/modules/script/contract"
)

// Replay answers a script from its journal. It gives the finished steps in the order in which they first
// came, so parallel branches interleave as they did. No new step starts before it is over, so none can come
// before a result that it would have changed.
type Replay struct {
	finished []Step
	amended  bool
	next     int
	// waiting holds the ids of the script's unanswered requests by key, the oldest first.
	waiting map[string][]int
	// Dropped are the places of the steps that an amended script did not ask for in time.
	Dropped []int
}

// NewReplay starts at the first step.
func NewReplay(history History) *Replay {
	return &Replay{finished: history.Finished, amended: history.Amended, waiting: map[string][]int{}}
}

// Over reports whether the script has caught up with its journal.
func (r *Replay) Over() bool { return r.next == len(r.finished) }

// Asked notes a request of the script's.
func (r *Replay) Asked(step Step) {
	if !r.Over() {
		r.waiting[step.Key] = append(r.waiting[step.Key], step.ID)
	}
}

// Next gives the next reply, if there is one left. Its error says that the script no longer replays the same.
func (r *Replay) Next() (reply script.Reply, ok bool, err error) {
	for ; !r.Over(); r.next++ {
		step := r.finished[r.next]
		if ids := r.waiting[step.Key]; len(ids) > 0 {
			i := max(slices.Index(ids, step.ID), 0) // an amendment may shift the ids
			step.ID = ids[i]
			r.waiting[step.Key] = slices.Delete(ids, i, i+1)
			r.next++
			return step.Reply, true, nil
		}
		if !r.amended {
			return reply, false, fmt.Errorf("the script no longer replays the same: it did not ask for step %d of its journal (%s); amend the run or start a new one", r.next+1, step.Title)
		}
		r.Dropped = append(r.Dropped, r.next)
	}
	return reply, false, nil
}
