package app

import (
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
)

// maxWaiting bounds the inputs that wait for the model's next step, and the turns that wait for theirs.
const maxWaiting = 256

// letter is something to tell the model. It has input if it is the user's, and an objective if it urges
// towards a goal. Either is admitted as a prompt.
type letter struct {
	message   *protocol.Message
	input     []protocol.Input
	objective string
}

// inbox holds what arrives while the model is busy, or while the thread is idle.
type inbox struct {
	mu        sync.Mutex
	letters   []letter
	steerable bool
	// stale says that something that the prompt speaks of has changed.
	stale bool
	// steered is full while the user's input waits.
	steered chan struct{}
}

func newInbox() *inbox { return &inbox{steered: make(chan struct{}, 1)} }

// put reports whether the letter was taken. The user's is only while a turn can still pass it on.
func (b *inbox) put(l letter) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.letters) == maxWaiting || l.input != nil && !b.steerable {
		return false
	}
	if b.letters = append(b.letters, l); l.input != nil && len(b.steered) == 0 {
		b.steered <- struct{}{}
	}
	return true
}

func (b *inbox) touch() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stale = true
}

func (b *inbox) take() (letters []letter, stale bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	letters, stale, b.letters, b.stale = b.letters, b.stale, nil, false
	select {
	case <-b.steered:
	default:
	}
	return letters, stale
}

func (b *inbox) steer(on bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.steerable = on
}

// seal ends steering, unless the user's input is waiting.
func (b *inbox) seal() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, l := range b.letters {
		if l.input != nil {
			return false
		}
	}
	b.steerable = false
	return true
}
