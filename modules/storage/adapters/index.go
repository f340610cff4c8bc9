package adapters

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver
)

// A new schema or tokeniser takes a new file name, so that releases side by side do not fight over it.
const (
	indexName = "index-1.sqlite"
	schema    = `
CREATE TABLE IF NOT EXISTS threads (
	key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, bucket INTEGER NOT NULL, stamp INTEGER NOT NULL,
	used INTEGER NOT NULL, listed INTEGER NOT NULL, archived INTEGER NOT NULL, cwd TEXT NOT NULL, parent TEXT NOT NULL,
	thread TEXT NOT NULL,
	stale INTEGER NOT NULL DEFAULT 1, offset INTEGER NOT NULL DEFAULT 0, edge INTEGER NOT NULL DEFAULT 0, passages INTEGER NOT NULL DEFAULT 0);
CREATE INDEX IF NOT EXISTS recent ON threads (archived, used, id, cwd) WHERE listed;
CREATE INDEX IF NOT EXISTS unsearchable ON threads (key) WHERE stale AND listed;
CREATE TABLE IF NOT EXISTS buckets (bucket INTEGER PRIMARY KEY, digest INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS stamps ON threads (bucket, id, stamp);
CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5 (text, content='', contentless_delete=1, tokenize='unicode61 remove_diacritics 2');`
)

// indexPatience is how long a process waits for the shared index before it makes one of its own.
const indexPatience = 2 * time.Second

// index is a cache of the logs. One process at a time uses it.
type index struct {
	*sql.DB
	store *store
}

// withIndex runs use, perhaps more than once, on an index that has caught up with the logs. A shared index
// that fails is made anew. If that fails too, or it is busy, one in memory gives the same answer.
func (s *store) withIndex(ctx context.Context, use func(index) error) error {
	logs, err := s.survey()
	if err != nil {
		return err
	}
	attempt := func(name string) error {
		db, err := sql.Open("sqlite", name)
		if err != nil {
			return err
		}
		defer db.Close()
		db.SetMaxOpenConns(1)
		x := index{db, s}
		if _, err := db.ExecContext(ctx, schema); err != nil {
			return err
		}
		if err := x.catchUp(ctx, logs); err != nil {
			return err
		}
		return use(x)
	}
	if guard := s.lockIndex(ctx); guard != nil {
		defer guard.Close()
		path := filepath.Join(s.home, indexName)
		for range 2 {
			if err := attempt(sqliteURI(path)); err == nil || ctx.Err() != nil {
				return cmp.Or(ctx.Err(), err)
			}
			if errors.Join(os.RemoveAll(path+"-journal"), os.RemoveAll(path)) != nil {
				break
			}
		}
	}
	return attempt(":memory:")
}

// sqliteURI also creates the file, which SQLite would let other users read.
func sqliteURI(path string) string {
	if f, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600); err == nil {
		f.Close()
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	// SQLite's own locks and shared memory are not to be relied on over NFS; lockIndex stands in for them.
	return fmt.Sprint(&url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "nolock=1&_pragma=synchronous(NORMAL)&_pragma=secure_delete(ON)",
	})
}

// lockIndex gives nil if the shared index cannot be had.
func (s *store) lockIndex(ctx context.Context) *file {
	guard, err := os.OpenFile(filepath.Join(s.home, "index.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil
	}
	for began := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		err := lock(guard)
		if err == nil {
			return &file{File: guard, locked: true}
		}
		if !errors.Is(err, errLocked) || ctx.Err() != nil || time.Since(began) > indexPatience {
			guard.Close()
			return nil
		}
	}
}

// each calls row whenever it has scanned one into the given places.
func (x index) each(ctx context.Context, query string, args []any, row func(), into ...any) error {
	rows, err := x.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		row()
	}
	return rows.Err()
}
