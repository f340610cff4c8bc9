package adapters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/contracts/protocol"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	"github.com/lintel/lintel/modules/checkpoint/domain"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

const (
	// lull is how long a turn must be quiet before a scan starts unasked, so that a short turn pays for none.
	lull = 30 * time.Millisecond
	// A command gets a new snapshot if the last is older than freshFor and than scanShare times its cost.
	// What the user saved in the meantime then outlasts an undo, even in a file that the command changes.
	freshFor  = time.Second
	scanShare = 4
)

// turn follows edits by their plans and commands by snapshots. Only commands wait for a snapshot.
type turn struct {
	store  *store
	key    key
	began  int64
	ctx    context.Context // ends with the turn
	cancel context.CancelFunc
	idle   *time.Timer

	mu       sync.Mutex
	use      *flock.Flock
	journal  *journal // nil until the first change
	base     domain.Snapshot
	baseKept bool // whether the journal's copy of base is current
	cost     time.Duration
	blind    error         // why there are no more snapshots
	scanning chan struct{} // closed when the scan under way ends
	// changes counts the calls of Changing; edits and commands count those that are not done.
	changes, edits, commands int
	// inherited means that background commands ran before the turn's own, and cannot be told from them.
	inherited       bool
	beating, ending bool
}

// Begin implements checkpoint.Store.
func (s *store) Begin(threadID, turnID string) checkpoint.Turn {
	t := &turn{store: s, key: key{turnID, threadID}, began: time.Now().UnixNano()}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.idle = time.AfterFunc(lull, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.base.Taken == 0 || t.unscanned() && t.quiet() {
			t.startScan()
		}
	})
	return t
}

func uncovered(err error) error { return fmt.Errorf("what commands change cannot be undone: %w", err) }

func (t *turn) unscanned() bool { return t.journal != nil && t.journal.Unscanned() }

func (t *turn) quiet() bool {
	return (t.edits == 0 || t.ending) && (t.journal == nil || !t.journal.Open())
}

// enter takes the store into use, and first settles any killed turn, whose traces this one would blur.
func (t *turn) enter(ctx context.Context) (err error) {
	if err := t.ctx.Err(); err != nil || t.use != nil {
		return err
	}
	if t.use, err = t.store.use(ctx); err == nil {
		_, err = t.store.recover(ctx)
	}
	return err
}

func (t *turn) open(ctx context.Context) (err error) {
	if t.ending {
		return errors.New("the turn has ended")
	}
	if err := t.enter(ctx); err != nil || t.journal != nil {
		return err
	}
	if t.journal, err = t.store.openJournal(t.key, os.O_CREATE|os.O_EXCL); t.journal == nil {
		return errors.Join(fmt.Errorf("open the journal of turn %s", t.key.turn), err)
	}
	roots, _ := t.store.roots()
	return t.journal.write(domain.Line{Began: t.began, Roots: roots})
}

// startScan takes a snapshot in the background, unless one is under way.
func (t *turn) startScan() {
	if t.scanning != nil || t.blind != nil {
		return
	}
	if t.blind = t.enter(t.ctx); t.blind != nil {
		return
	}
	base, changes, quiet, done := t.base, t.changes, t.quiet(), make(chan struct{})
	var follow func(domain.Snapshot) []string
	if t.journal != nil {
		follow = t.journal.follow(base)
	}
	t.scanning = done
	go func() {
		defer close(done)
		began, previous := time.Now(), base
		if base.Taken == 0 {
			previous = loadSnapshot(t.store.path("index"))
		}
		roots, _ := t.store.roots()
		now, err := t.store.snapshot(t.ctx, roots, previous, follow)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.scanning = nil
		if previous.Taken != 0 {
			t.cost = time.Since(began)
		}
		undisturbed := quiet && changes == t.changes
		if err == nil && undisturbed && t.journal != nil && t.ctx.Err() == nil {
			err = t.journal.account(base, now)
		}
		// A disturbed scan can still be the first: only edits do not wait for that, and the journal has them.
		if t.blind = err; err == nil && (undisturbed || base.Taken == 0) {
			t.base, t.baseKept = now, false
		} else if err == nil {
			t.idle.Reset(lull)
		}
	}()
}

// awaitScan starts or joins a scan, and gives up the mutex while it waits.
func (t *turn) awaitScan(ctx context.Context) error {
	if t.startScan(); t.scanning != nil {
		done := t.scanning
		t.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
		}
		t.mu.Lock()
	}
	return errors.Join(ctx.Err(), t.blind)
}

// Changing implements checkpoint.Turn.
func (t *turn) Changing(ctx context.Context, plan patch.Plan) (done func(), err error) {
	defer func() {
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
			err = fmt.Errorf("%w: %w", checkpoint.ErrNoRoom, err)
		}
	}()
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.open(ctx); err != nil {
		return func() {}, fmt.Errorf("this change cannot be undone: %w", err)
	}
	if len(plan.Changes) > 0 {
		return t.edit(plan)
	}
	done, err = t.command(ctx)
	if err != nil {
		err = uncovered(err)
		if !t.ending {
			_ = t.journal.write(domain.Line{Note: err.Error()}) // the caller hears of it anyway
		}
	}
	return done, err
}

// once runs the end of a change under the mutex, unless the turn has ended first.
func (t *turn) once(finish func()) func() {
	return sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if !t.ending {
			finish()
			t.idle.Reset(lull)
		}
	})
}

// End implements checkpoint.Turn.
func (t *turn) End(ctx context.Context) (updates []protocol.FileUpdate, err error) {
	// What a turn changed must be stored, also if it was interrupted.
	ctx = context.WithoutCancel(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ending {
		return nil, nil
	}
	t.ending = true
	if t.journal != nil && t.journal.Open() {
		err = t.journal.write(domain.Line{Closed: time.Now().UnixNano()})
	}
	for t.unscanned() {
		if failure := t.awaitScan(ctx); failure != nil {
			err = errors.Join(err, uncovered(failure), t.journal.write(domain.Line{Note: uncovered(failure).Error()}))
			break
		}
	}
	t.cancel()
	t.idle.Stop()
	if t.journal == nil {
		go func(scanning chan struct{}) { _ = t.leave(scanning) }(t.scanning) // nothing of this turn's is at stake
		return nil, nil
	}
	updates, failure := t.store.describe(domain.Net(t.journal.Steps))
	err = errors.Join(err, failure, t.journal.close())
	done := t.scanning
	t.mu.Unlock()
	defer t.mu.Lock()
	return updates, errors.Join(err, t.store.noteGrowth(), t.leave(done))
}

// leave gives up the store once a cancelled scan has stopped writing to it.
func (t *turn) leave(scanning chan struct{}) error {
	if scanning != nil {
		<-scanning
	}
	if t.use == nil {
		return nil
	}
	return errors.Join(t.use.Close(), t.store.prune())
}
