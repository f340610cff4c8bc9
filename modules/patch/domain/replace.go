package domain

import (
	"bytes"
	"slices"
	"strings"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// Replace returns data with an edit made. Old text that stands in the file as it is, but for line
// endings, may be part of a line; otherwise its lines are sought as those of a hunk are.
// Every error is a *patch.Refusal about "it", the file.
func Replace(data []byte, edit patch.Edit) ([]byte, error) {
	t, err := editable(data)
	if err != nil {
		return nil, err
	}
	edit.Old, edit.New = strings.ReplaceAll(edit.Old, "\r\n", "\n"), strings.ReplaceAll(edit.New, "\r\n", "\n")
	if t.starts[0] > 0 {
		edit.Old, edit.New = strings.TrimPrefix(edit.Old, bom), strings.TrimPrefix(edit.New, bom)
	}
	if edit.Old == edit.New || edit.Old == "" {
		return nil, patch.Refuse("the old text is empty or the same as the new, so there is nothing to replace")
	}
	view := bytes.ReplaceAll(t.span(0, t.count()), []byte("\r\n"), []byte("\n"))
	var offsets []int
	old := []byte(edit.Old)
	for at := 0; edit.All || len(offsets) <= shownPlaces; {
		n := bytes.Index(view[at:], old)
		if n < 0 {
			break
		}
		offsets = append(offsets, at+n)
		if at += n + 1; edit.All {
			at += len(old) - 1
		}
	}
	if len(offsets) == 0 {
		return replaceLines(t, edit)
	}
	if len(offsets) > 1 && !edit.All {
		for i, offset := range offsets {
			offsets[i] = bytes.Count(view[:offset], []byte("\n"))
		}
		return nil, ambiguous(offsets)
	}
	return replaceAt(t, offsets, edit)
}

func ambiguous(starts []int) error {
	return patch.Refuse("the old text fits %s. Include more of the text around it until it fits one, or set replace_all", places(starts))
}

// replaceAt edits at ascending offsets into the text as it would be with "\n" for every line ending.
func replaceAt(t *text, offsets []int, edit patch.Edit) ([]byte, error) {
	// What both texts start and end with is left alone, and so keeps its line endings.
	head, tail := commonPrefix(edit.Old, edit.New), 0
	old, with := edit.Old[head:], edit.New[head:]
	for tail < len(old) && tail < len(with) && old[len(old)-1-tail] == with[len(with)-1-tail] {
		tail++
	}
	old, with = old[:len(old)-tail], with[:len(with)-tail]
	forms := map[string]string{"\n": with, "\r\n": strings.ReplaceAll(with, "\n", "\r\n")}

	line, lineOffset := 0, 0
	locate := func(offset int) int {
		for line+1 < len(t.starts) && offset > lineOffset+len(t.line(line)) {
			lineOffset += len(t.line(line)) + 1
			line++
		}
		return int(t.starts[line]) + offset - lineOffset
	}
	out, done := make([]byte, 0, len(t.data)+len(with)), 0
	for _, offset := range offsets {
		out = append(out, t.data[done:locate(offset+head)]...)
		if out = append(out, forms[t.ending(line)]...); len(out) > patch.MaxFileSize {
			return nil, tooLarge()
		}
		done = locate(offset + head + len(old))
	}
	if out = append(out, t.data[done:]...); len(out) > patch.MaxFileSize {
		return nil, tooLarge()
	}
	return out, t.admit(edit.New)
}

func replaceLines(t *text, edit patch.Edit) ([]byte, error) {
	old, with := edit.Old, edit.New
	for strings.HasPrefix(old, "\n") && strings.HasPrefix(with, "\n") {
		old, with = old[1:], with[1:]
	}
	if !strings.HasSuffix(old, "\n") {
		old, with = old+"\n", with+"\n"
	}
	a, b := split([]byte(old), 0), split([]byte(with), 0)
	var h Hunk
	take := func(op byte, from *text, r region) {
		for i := r.from; i < r.to; i++ {
			h.lines = append(h.lines, line{op, string(from.line(i))})
		}
	}
	at := 0
	for _, d := range compare(a, b) {
		take(kept, a, region{at, d.old.from})
		take(removed, a, d.old)
		take(added, b, d.new)
		at = d.old.to
	}
	take(kept, a, region{at, a.count()})

	var found fit
	// White space alone would match any blank line, and whole lines cannot express a join with the next.
	if strings.TrimSpace(old) != "" && !b.open() {
		found = newFinder(t, []Hunk{h}).seek(0, exact, nil)
	}
	if len(found.starts) == 0 {
		return nil, patch.Refuse("the old text is not in it.%s", nearest(t, h.old()))
	}
	if len(found.starts) > 1 && !edit.All {
		return nil, ambiguous(found.starts)
	}
	r := rewrite{text: t, open: t.open()}
	for starts := found.starts; len(starts) > 0; {
		if err := r.add(&h, starts[0], found.level); err != nil {
			return nil, err
		}
		next, _ := slices.BinarySearch(starts, starts[0]+a.count())
		starts = starts[next:]
	}
	return r.result(nil)
}
