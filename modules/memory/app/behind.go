package app

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
)

// Behind gives a prompt.Compose that tells nothing, but starts one pass when the user first speaks in a
// watched thread. The outcome is emitted as a warning. Stop ends the pass and waits for it.
func (l Learner) Behind(watched func() bool, emit func(protocol.EventBody)) (start prompt.Compose, stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	var once sync.Once
	var running sync.WaitGroup
	learn := func() {
		lesson, err := l.Learn(ctx)
		if lesson.Change != "" {
			emit(protocol.Warning{Message: fmt.Sprintf("Learned from past threads; 'lintel memory revert %s' takes it back:\n%s", lesson.Change, lesson.Summary)})
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, protocol.CodeConflict) {
			emit(protocol.Warning{Message: "Learning from past threads failed: " + err.Error()})
		}
	}
	start = func(situation prompt.Situation) []prompt.Section {
		if situation.Input != "" {
			once.Do(func() {
				if l.Model = situation.Model; watched() {
					running.Go(learn)
				}
			})
		}
		return nil
	}
	return start, func() error {
		cancel()
		running.Wait()
		return nil
	}
}
