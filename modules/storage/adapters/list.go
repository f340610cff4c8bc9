package adapters

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/domain"
)

const (
	defaultPage = 25
	maxPage     = 1000
	maxWords    = 64
)

func (s *store) List(ctx context.Context, params protocol.ThreadListParams) (protocol.Page[protocol.Thread], error) {
	page := protocol.Page[protocol.Thread]{Data: []protocol.Thread{}}
	limit, phrases := min(cmp.Or(params.Limit, defaultPage), maxPage), domain.Phrases(params.SearchTerm)
	switch {
	case limit < 0:
		return page, protocol.Errorf(protocol.CodeInvalid, "list threads: the limit is negative")
	case len(phrases) > maxWords:
		return page, protocol.Errorf(protocol.CodeInvalid, "list threads: a search has at most %d words", maxWords)
	case len(phrases) == 0 && strings.TrimSpace(params.SearchTerm) != "":
		return page, nil
	}
	query, args, err := listQuery(params, phrases)
	if err != nil {
		return page, err
	}
	err = s.withIndex(ctx, func(x index) (err error) {
		if len(phrases) > 0 {
			if err := x.catchUpText(ctx); err != nil {
				return err
			}
		}
		page, err = x.page(ctx, query, args, limit)
		return err
	})
	if err != nil {
		return page, fmt.Errorf("list threads: %w", err)
	}
	return page, nil
}

func listQuery(params protocol.ThreadListParams, phrases []string) (string, []any, error) {
	query, args := `SELECT used, thread FROM threads INDEXED BY recent WHERE listed AND archived = ?`, []any{params.Archived}
	if params.Cwd != "" {
		query, args = query+` AND cwd = ?`, append(args, params.Cwd)
	}
	if params.Cursor != "" {
		digits, id, _ := strings.Cut(params.Cursor, ".")
		used, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || !validID(id) {
			return "", nil, protocol.Errorf(protocol.CodeInvalid, "list threads: %q is no cursor of an earlier page", params.Cursor)
		}
		query, args = query+` AND (used, id) < (?, ?)`, append(args, used, id)
	}
	for _, phrase := range phrases {
		query, args = query+` AND key IN (SELECT rowid >> ? FROM passages (?))`, append(args, passageBits, phrase)
	}
	return query + ` ORDER BY used DESC, id DESC LIMIT ?`, args, nil
}

func (x index) page(ctx context.Context, query string, args []any, limit int) (protocol.Page[protocol.Thread], error) {
	page := protocol.Page[protocol.Thread]{Data: []protocol.Thread{}}
	var used int64
	var text []byte
	var cursor string
	var fault error
	err := x.each(ctx, query, append(slices.Clip(args), limit+1), func() {
		if len(page.Data) == limit {
			page.NextCursor = cursor
			return
		}
		var thread protocol.Thread
		fault = cmp.Or(fault, json.Unmarshal(text, &thread))
		thread.Path, cursor = x.store.path(thread.ID), fmt.Sprint(used, ".", thread.ID)
		page.Data = append(page.Data, thread)
	}, &used, &text)
	return page, cmp.Or(err, fault)
}

// Resolve gives the id of the one stored thread whose id is text, or starts or ends with it.
func Resolve(home, text string) (string, error) {
	s, part := &store{home: home}, strings.ToLower(strings.TrimSpace(text))
	if !validID(part) {
		return "", failed("find", text, errUnknown)
	}
	if s.checkNew(part) != nil {
		return part, nil
	}
	ids, err := s.ids()
	if err != nil {
		return "", failed("find", text, err)
	}
	const shortest = 4
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return len(part) < shortest || !strings.HasPrefix(id, part) && !strings.HasSuffix(id, part)
	})
	switch len(ids) {
	case 0:
		return "", failed("find", text, errUnknown)
	case 1:
		return ids[0], nil
	}
	slices.Sort(ids)
	return "", protocol.Errorf(protocol.CodeInvalid, "%q fits %d threads, such as %s and %s", text, len(ids), ids[0], ids[1])
}
