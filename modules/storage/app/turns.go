package app

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/domain"
)

const defaultPage = 50

// outline is a turn whose items are found, but not decoded.
type outline struct {
	turn  protocol.Turn
	items []span
}

// span is where a line lies.
type span struct {
	n, size int
	offset  int64
	// running says that it was written during a turn, and so not synced at once: see tail.
	running bool
}

// Turns gives the turns of the present conversation, with their items.
func (r Reader) Turns() ([]protocol.Turn, error) {
	all, err := r.outlines(func(*outline) bool { return false })
	if err != nil {
		return nil, err
	}
	slices.Reverse(all)
	return r.fill(nil, all)
}

// Page gives some of Turns, and decodes only their items.
func (r Reader) Page(params protocol.ThreadTurnsListParams) (page protocol.Page[protocol.Turn], err error) {
	if _, err := r.first(); err != nil {
		return page, err
	}
	turns, room := cmp.Or(max(params.Limit, 0), defaultPage), math.MaxInt
	if params.MaxItems > 0 {
		turns, room = cmp.Or(max(params.Limit, 0), math.MaxInt), params.MaxItems
	}
	// What follows the cursor's turn must fill the page, and one more turn says that there is a next one.
	cursor, _, _ := strings.Cut(params.Cursor, "/")
	past, turnsMet, itemsMet := cursor == "", 0, 0
	all, err := r.outlines(func(o *outline) bool {
		full := turnsMet >= turns || itemsMet >= room
		if past {
			turnsMet, itemsMet = turnsMet+1, itemsMet+len(o.items)
		}
		past = past || o.turn.ID == cursor
		return full && params.SortDirection != "asc"
	})
	if err != nil {
		return page, err
	}
	if params.SortDirection == "asc" {
		if params.MaxItems > 0 || strings.Contains(params.Cursor, "/") {
			return page, protocol.Errorf(protocol.CodeInvalid, "only pages of the newest first can be cut by items")
		}
		slices.Reverse(all)
	}
	if all, err = from(all, params.Cursor); err != nil {
		return page, err
	}
	for i, o := range all {
		if i == turns || room == 0 {
			all, page.NextCursor = all[:i], o.turn.ID
			break
		}
		if room -= len(o.items); room < 0 {
			o.turn.Omitted, o.items = -room, o.items[-room:]
			all, page.NextCursor = all[:i+1], fmt.Sprint(o.turn.ID, "/", o.turn.Omitted)
			break
		}
	}
	page.Data, err = r.fill([]protocol.Turn{}, all)
	return page, err
}

// from drops what lies before a cursor. A turn's items are only ever added to, so their number keeps its meaning.
func from(all []*outline, cursor string) ([]*outline, error) {
	if cursor == "" {
		return all, nil
	}
	id, number, within := strings.Cut(cursor, "/")
	i := slices.IndexFunc(all, func(o *outline) bool { return o.turn.ID == id })
	if i < 0 {
		return nil, protocol.Errorf(protocol.CodeNotFound, "it has no turn %q", id)
	}
	if !within {
		return all[i:], nil
	}
	n, err := strconv.Atoi(number)
	if err != nil || n < 0 || n > len(all[i].items) {
		return nil, protocol.Errorf(protocol.CodeInvalid, "the cursor %q names no item of that turn", cursor)
	}
	if all[i].items = all[i].items[:n]; n == 0 {
		i++
	}
	return all[i:], nil
}

// outlines gives the present conversation, newest first. It reads backward, and no further than the first
// turn for which enough holds.
func (r Reader) outlines(enough func(*outline) bool) (all []*outline, _ error) {
	ends, items := map[string]*protocol.Turn{}, map[string][]span{}
	// rewoundTo, if set, is the next turn of the conversation: those that started after it were taken back.
	var rewoundTo *string
	// damage is passed over if it turns out to lie within a turn.
	var damage error
	for l, err := range r.backward() {
		var line domain.Line
		if err == nil && l.kind == domain.Item {
			line.TurnID = domain.PeekTurn(l.text)
		}
		if err == nil && line.TurnID == "" && slices.Contains([]domain.Type{domain.TurnStart, domain.TurnEnd, domain.Item, domain.Rewrite}, l.kind) {
			line, err = r.decode(l)
		}
		switch {
		case errors.Is(err, domain.ErrDamaged):
			damage = err
		case err != nil:
			return nil, err
		case l.kind == domain.Item:
			items[line.TurnID] = append(items[line.TurnID], span{l.n, len(l.text), l.offset, true})
		case l.kind == domain.Rewrite:
			rewoundTo = cmp.Or(rewoundTo, line.Rewrite.RewoundTo)
		case l.kind == domain.TurnEnd && damage != nil:
			return nil, damage
		case l.kind == domain.TurnEnd:
			ends[line.Turn.ID] = cmp.Or(ends[line.Turn.ID], line.Turn)
			for i := range items[line.Turn.ID] {
				items[line.Turn.ID][i].running = false
			}
		case l.kind == domain.TurnStart:
			if damage = nil; rewoundTo != nil && *rewoundTo != line.Turn.ID {
				continue
			}
			rewoundTo, line.Turn.Status = nil, protocol.TurnInProgress
			o := &outline{*cmp.Or(ends[line.Turn.ID], line.Turn), items[line.Turn.ID]}
			slices.Reverse(o.items)
			delete(items, line.Turn.ID)
			if all = append(all, o); enough(o) {
				return all, nil
			}
		}
	}
	return all, damage
}

// fill appends the outlined turns, with their items.
func (r Reader) fill(turns []protocol.Turn, outlines []*outline) ([]protocol.Turn, error) {
	for _, o := range outlines {
		o.turn.Items = nil
		for _, at := range o.items {
			text := make([]byte, at.size)
			if _, err := r.ReadAt(text, at.offset); err != nil {
				return nil, err
			}
			if line, err := r.decode(raw{n: at.n, text: text}); err == nil {
				o.turn.Items = append(o.turn.Items, *line.Item)
			} else if !at.running || !errors.Is(err, domain.ErrDamaged) {
				return nil, err
			}
		}
		turns = append(turns, o.turn)
	}
	return turns, nil
}
