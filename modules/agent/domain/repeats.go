package domain

import (
	"fmt"

	"github.com/lintel/lintel/contracts/protocol"
)

// A call that has failed this often, with no success of any call in between, is pointed out, and then
// ends the turn.
const (
	warnAfter = 3
	stopAfter = 5
)

// Repeats notices a model that is stuck on one failing call. The zero value is ready.
type Repeats struct{ failures map[string]int }

// Observe takes one batch of calls with their results. It returns a notice for the model, or the reason
// to end the turn.
func (r *Repeats) Observe(calls []protocol.ToolCall, results []*protocol.Message) (*protocol.Message, error) {
	batch := map[string]string{}
	for i, result := range results {
		if !result.Failed {
			r.failures = nil
			return nil, nil
		}
		batch[calls[i].Name+"\x00"+calls[i].Arguments] = calls[i].Name
	}
	if r.failures == nil {
		r.failures = map[string]int{}
	}
	var notice *protocol.Message
	for call, name := range batch {
		r.failures[call]++
		switch n := r.failures[call]; n {
		case warnAfter:
			notice = Notice(fmt.Sprintf("The same call of %s has failed %d times. Do something else, or tell the user what stands in the way; the turn ends if you go on repeating it.", name, n))
		case stopAfter:
			return nil, fmt.Errorf("the model repeated the same failing call of %s %d times", name, n)
		}
	}
	return notice, nil
}
