package app

import (
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
	model "github.com/lintel/lintel/modules/model/contract"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// journal keeps a thread's state in step with its log. It is safe for concurrent use.
type journal struct {
	mu    sync.Mutex
	log   storage.Log
	state storage.State
}

func (j *journal) snapshot() storage.State {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state
}

func (j *journal) request(setup protocol.Setup) model.Request {
	state := j.snapshot()
	return model.Request{ThreadID: state.Thread.ID, System: state.System, Tools: state.Tools, History: slices.Clip(state.History), Effort: setup.Effort}
}

func (j *journal) record(turnID string, record storage.Record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.write(turnID, record)
}

func (j *journal) write(turnID string, record storage.Record) error {
	if j.log == nil {
		return nil // the thread is still being equipped
	}
	record.Time, record.TurnID = time.Now(), turnID
	return j.log.Append(record)
}

// add extends the history even if the log fails, so that no call is left without its result.
func (j *journal) add(turnID string, message *protocol.Message) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.state.History = append(j.state.History, message)
	return j.write(turnID, storage.Record{Message: message})
}

func (j *journal) rewrite(turnID string, rewrite storage.Rewrite, tokens int) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.write(turnID, storage.Record{Rewrite: &rewrite}); err != nil {
		return err
	}
	j.state.History, j.state.Counted, j.state.Thread.TokenUsage.ContextTokens = rewrite.History, 0, tokens
	return nil
}

// step accounts for one call of the model. One that answered the history as it stands measures it.
func (j *journal) step(turnID string, step storage.Step, window int) (protocol.TokenUsage, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	usage := &j.state.Thread.TokenUsage
	usage.Total, usage.ModelContextWindow = usage.Total.Add(step.Usage), window
	if step.Error == "" && step.Extra == nil && !step.NoCalls {
		usage.Last, usage.ContextTokens = step.Usage, step.Usage.InputTokens+step.Usage.OutputTokens
		j.state.Counted, j.state.Replied, j.state.Model = len(j.state.History), time.Now(), step.Model
	}
	step.Thread = *usage
	return *usage, j.write(turnID, storage.Record{Step: &step})
}

// amend changes the thread's own description, and logs it if it differs.
func (j *journal) amend(change func(*protocol.Thread)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	info := j.state.Thread
	if change(&info); reflect.DeepEqual(info, j.state.Thread) {
		return nil
	}
	j.state.Thread = info
	return j.write("", storage.Record{Thread: &info})
}

func (j *journal) rewind(turnID string) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	state, err := j.log.Rewind(turnID)
	if err != nil {
		return err
	}
	j.state = measured(state)
	return j.log.Sync()
}

// measured estimates the size of a history that has been replaced since the last reply counted it.
func measured(state storage.State) storage.State {
	if size := &state.Thread.TokenUsage.ContextTokens; state.Counted == 0 && *size > 0 {
		*size = 0
		for _, section := range domain.Sections(state.System, state.Tools, state.History) {
			*size += section.Tokens
		}
	}
	return state
}

// mend closes what a killed process, or a fork in the middle of a turn, has left open.
func (j *journal) mend(unfinished *protocol.Turn, unanswered string) error {
	var turn protocol.Turn
	if unfinished != nil {
		turn = *unfinished
	}
	var errs []error
	for _, result := range domain.Unanswered(j.snapshot().History, unanswered) {
		errs = append(errs, j.add(turn.ID, result))
	}
	if unfinished != nil {
		turn.Status = protocol.TurnInterrupted
		errs = append(errs, j.record(turn.ID, storage.Record{Turn: &turn}))
	}
	return errors.Join(errs...)
}
