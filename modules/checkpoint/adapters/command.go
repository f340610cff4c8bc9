package adapters

import (
	"context"
	"os"
	"time"

	"github.com/lintel/lintel/modules/checkpoint/domain"
	disk "github.com/lintel/lintel/modules/disk/contract"
)

// command makes sure of a snapshot, and notes the time in which commands run.
func (t *turn) command(ctx context.Context) (done func(), err error) {
	stale := time.Since(time.Unix(0, t.base.Taken)) > max(freshFor, scanShare*t.cost)
	if t.base.Taken == 0 || stale && t.quiet() {
		err = t.awaitScan(ctx)
	}
	if err == nil && !t.baseKept && !t.ending {
		err = disk.Replace(t.journal.basePath(), t.base.Encode(), disk.Unsynced)
	}
	if t.baseKept = err == nil; err != nil || t.ending {
		return func() {}, err
	}
	t.changes++
	t.commands++
	if !t.journal.Open() {
		t.inherited = t.store.Running()
		err = t.journal.write(domain.Line{Opened: time.Now().UnixNano()})
	}
	if !t.beating {
		t.beating = true
		time.AfterFunc(pulse, t.beat)
	}
	if err == nil {
		_, err = t.store.roots()
	}
	return t.once(func() {
		if t.commands--; t.commands == 0 && !t.closeIfIdle() {
			_ = t.journal.write(domain.Line{Note: "a command ran in the background, so edits that you made meanwhile count as the turn's"})
		}
	}), err
}

// closeIfIdle ends the time in which commands run, unless one still does.
func (t *turn) closeIfIdle() bool {
	if t.commands > 0 || !t.inherited && t.store.Running() {
		return false
	}
	_ = t.journal.write(domain.Line{Closed: time.Now().UnixNano()}) // only a killed turn needs it on disk
	t.idle.Reset(lull)
	return true
}

func (t *turn) beat() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.beating = !t.ending && t.journal.Open() && !t.closeIfIdle(); t.beating {
		_ = os.Chtimes(t.journal.file.Name(), time.Time{}, time.Now())
		time.AfterFunc(pulse, t.beat)
	}
}
