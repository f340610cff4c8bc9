package adapters

import (
	"context"
	"database/sql"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/lintel/lintel/modules/storage/app"
	"github.com/lintel/lintel/modules/storage/domain"
)

// A passage's rowid is its thread's key and its own number, in the low bits. Number 0 holds the name.
const (
	passageBits = 24
	passageSize = 256 << 10
)

// progress is how much of a thread's text is in the index.
type progress struct {
	key         int64
	id, title   string
	offset      int64
	edge, count int64
}

// catchUpText indexes what has been appended to the logs. It commits as it goes, so an interrupt loses little.
func (x index) catchUpText(ctx context.Context) error {
	var stale []progress
	var p progress
	err := x.each(ctx, `SELECT key, id, concat_ws(' ', thread ->> 'name', thread ->> 'preview'), offset, edge, passages FROM threads WHERE stale AND listed ORDER BY key`,
		nil, func() { stale = append(stale, p) }, &p.key, &p.id, &p.title, &p.offset, &p.edge, &p.count)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(stale, 500) {
		if err := x.addBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (x index) addBatch(ctx context.Context, batch []progress) error {
	tx, err := x.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	put, err := tx.Prepare(`REPLACE INTO passages (rowid, text) VALUES (?, ?)`)
	if err != nil {
		return err
	}
	for i := range batch {
		var fault error
		// A log that cannot be opened has no text. Its row says why, and is made again.
		_ = x.store.read(batch[i].id, func(r app.Reader) error {
			fault = batch[i].advance(tx, put, r)
			return nil
		})
		if fault != nil {
			return fault
		}
	}
	for _, p := range batch {
		if _, err := tx.Exec(`UPDATE threads SET stale = 0, offset = ?, edge = ?, passages = ? WHERE key = ?`, p.offset, p.edge, p.count, p.key); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (p *progress) advance(tx *sql.Tx, put *sql.Stmt, r app.Reader) error {
	if p.offset > 0 && edge(r, p.offset) != p.edge { // the log was replaced or cut
		if err := dropPassages(tx, p.key, p.count); err != nil {
			return err
		}
		p.offset, p.count = 0, 0
	}
	if _, err := put.Exec(p.key<<passageBits, domain.Spaced(p.title)); err != nil {
		return err
	}
	p.count = max(p.count, 1)
	r, err := r.Until("")
	if err != nil {
		return nil // as for a log that cannot be opened
	}
	var passage strings.Builder
	flush := func() error {
		_, err := put.Exec(p.key<<passageBits|p.count, passage.String())
		p.count++
		passage.Reset()
		return err
	}
	for line, err := range r.Lines(p.offset, domain.Item) {
		if err != nil {
			continue // the rest can still be found
		}
		for _, text := range domain.Text(*line.Item) {
			passage.WriteString(domain.Spaced(text) + "\n")
		}
		if passage.Len() > passageSize {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if p.offset, p.edge = r.Size, edge(r, r.Size); passage.Len() == 0 {
		return nil
	}
	return flush()
}

// edge is a checksum of the bytes just before an offset.
func edge(r app.Reader, offset int64) int64 {
	last := make([]byte, min(offset, 512))
	n, _ := r.ReadAt(last, offset-int64(len(last))) // fewer bytes give another sum
	return int64(crc32.ChecksumIEEE(last[:n]))
}

func dropPassages(tx *sql.Tx, key, count int64) error {
	for n := range count {
		if _, err := tx.Exec(`DELETE FROM passages WHERE rowid = ?`, key<<passageBits|n); err != nil {
			return err
		}
	}
	return nil
}
