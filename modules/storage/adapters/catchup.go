package adapters

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/app"
)

// stamped is a log with a number that changes when the log does. It is 0 if the log is gone.
type stamped struct {
	id    string
	stamp int64
}

// survey sorts the logs into buckets, so that only those whose digest has changed are compared row by row.
type survey [256]struct {
	digest int64
	logs   []stamped
}

func (s *store) ids() ([]string, error) {
	dir, err := os.Open(s.logs())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	ids := names[:0]
	for _, name := range names {
		if id, isLog := strings.CutSuffix(name, logSuffix); isLog && validID(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (s *store) survey() (*survey, error) {
	all := new(survey)
	ids, err := s.ids()
	if err != nil || len(ids) == 0 {
		return all, err
	}
	dir, err := os.Open(s.logs())
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	stamps := inParallel(ids, func(id string) int64 {
		size, modified, err := stat(dir, id+logSuffix)
		if err != nil {
			return 0
		}
		return (modified*31+size)<<1 | 1
	})
	for i, id := range ids {
		if stamps[i] != 0 {
			sum := crc32.ChecksumIEEE([]byte(id))
			bucket := &all[sum%uint32(len(all))]
			bucket.logs = append(bucket.logs, stamped{id, stamps[i]})
			bucket.digest += stamps[i] * (int64(sum)<<1 | 1)
		}
	}
	return all, nil
}

func inParallel[In, Out any](inputs []In, work func(In) Out) []Out {
	outputs := make([]Out, len(inputs))
	var group sync.WaitGroup
	share := max(64, len(inputs)/runtime.GOMAXPROCS(0)+1)
	for start := 0; start < len(inputs); start += share {
		group.Go(func() {
			for i := start; i < min(start+share, len(inputs)); i++ {
				outputs[i] = work(inputs[i])
			}
		})
	}
	group.Wait()
	return outputs
}

// change is a log whose row is out of date.
type change struct {
	stamped
	bucket int
}

// changes compares the logs with the rows, and also gives the buckets that it had to look into.
func (x index) changes(ctx context.Context, logs *survey) (changes []change, buckets []int, err error) {
	digests := map[int]int64{}
	var n int
	var digest int64
	if err := x.each(ctx, `SELECT bucket, digest FROM buckets`, nil, func() { digests[n] = digest }, &n, &digest); err != nil {
		return nil, nil, err
	}
	for n, bucket := range logs {
		if digests[n] == bucket.digest {
			continue
		}
		buckets = append(buckets, n)
		known := map[string]int64{}
		var row stamped
		if err := x.each(ctx, `SELECT id, stamp FROM threads WHERE bucket = ?`, []any{n}, func() { known[row.id] = row.stamp }, &row.id, &row.stamp); err != nil {
			return nil, nil, err
		}
		for _, log := range bucket.logs {
			if known[log.id] != log.stamp {
				changes = append(changes, change{log, n})
			}
			delete(known, log.id)
		}
		for id := range known {
			changes = append(changes, change{stamped{id: id}, n})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.id, b.id) })
	return changes, buckets, nil
}

// catchUp brings the rows up to date from the ends of the logs. Their text waits for a search.
func (x index) catchUp(ctx context.Context, logs *survey) error {
	changes, buckets, err := x.changes(ctx, logs)
	if err != nil || len(buckets) == 0 {
		return err
	}
	tx, err := x.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after Commit
	put, err := tx.Prepare(`INSERT INTO threads (id, bucket, stamp, used, listed, archived, cwd, parent, thread) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
		ON CONFLICT (id) DO UPDATE SET stamp = ?3, used = ?4, listed = ?5, archived = ?6, cwd = ?7, parent = ?8, thread = ?9, stale = 1`)
	if err != nil {
		return err
	}
	var gone []string
	for i, row := range inParallel(changes, x.store.row) {
		c := changes[i]
		if c.stamp == 0 {
			gone = append(gone, c.id)
			continue
		}
		if row.unreadable { // try again next time: a newer release, or a mended file mode, may read it
			c.stamp, logs[c.bucket].digest = 2, logs[c.bucket].digest+2
		}
		if _, err := put.Exec(c.id, c.bucket, c.stamp, row.used, row.listed, row.Archived, cmp.Or(row.WorktreeOf, row.Cwd), row.ParentThreadID, row.json); err != nil {
			return err
		}
	}
	if err := forget(tx, gone); err != nil {
		return err
	}
	for _, n := range buckets {
		if _, err := tx.Exec(`REPLACE INTO buckets VALUES (?, ?)`, n, logs[n].digest); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// forget leaves no word of these threads in the file.
func forget(tx *sql.Tx, ids []string) error {
	searched := false
	for _, id := range ids {
		var key, passages int64
		if err := tx.QueryRow(`DELETE FROM threads WHERE id = ? RETURNING key, passages`, id).Scan(&key, &passages); err != nil {
			return err
		}
		if err := dropPassages(tx, key, passages); err != nil {
			return err
		}
		searched = searched || passages > 0
	}
	if !searched {
		return nil
	}
	_, err := tx.Exec(`INSERT INTO passages (passages) VALUES ('optimize')`) // until then, they are only marked
	return err
}

// row is what the index keeps of a thread.
type row struct {
	protocol.Thread
	json               string
	used               int64
	listed, unreadable bool
}

// row lists a log that cannot be read with the reason as its preview, so that it can be found and deleted.
func (s *store) row(c change) row {
	var summary app.Summary
	err := s.read(c.id, func(r app.Reader) (err error) {
		summary, err = r.Summary()
		return err
	})
	r := row{Thread: summary.Thread, listed: !summary.Used.IsZero() && summary.Thread.ParentThreadID == ""}
	if r.listed {
		r.used = max(summary.Used.UnixMicro(), r.CreatedAt*1e6)
	}
	if err != nil && !errors.Is(err, protocol.CodeNotFound) {
		r.Preview, r.listed, r.unreadable = "Cannot be read: "+err.Error(), true, true
	}
	r.ID = c.id
	text, _ := json.Marshal(r.Thread) // it came from JSON
	r.json = string(text)
	return r
}
