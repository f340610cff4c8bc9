package domain

import (
	"errors"
	"slices"
	"strings"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// fileViews shows each new file as a Write and each other as an Edit. A move is a deletion and a new file.
func fileViews(own string, changes []patch.Change) (views []View) {
	for _, change := range changes {
		view := View{Name: "Edit", Own: own, Input: Object{"file_path": change.Path}}
		switch {
		case change.After == nil:
			view.removes, view.Input["old_string"], view.Input["new_string"] = true, string(change.Before.Data), ""
		case change.Before == nil:
			view.Name, view.Input["content"] = "Write", string(change.After.Data)
		default:
			view.Input["old_string"], view.Input["new_string"] = replacement(string(change.Before.Data), string(change.After.Data))
		}
		views = append(views, view)
	}
	return views
}

// replacement gives whole lines that stand once in before, and what makes after if it takes their place.
func replacement(before, after string) (old, fresh string) {
	a, b := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for step := 1; ; step *= 2 {
		old = strings.Join(a[head:len(a)-tail], "")
		if head+tail == 0 || old != "" && strings.Index(before, old) == strings.LastIndex(before, old) {
			return old, strings.Join(b[head:len(b)-tail], "")
		}
		head, tail = max(0, head-step), max(0, tail-step)
	}
}

func patchOf(views []View) (string, error) {
	var text strings.Builder
	lines := func(sign, of string) {
		for line := range strings.Lines(strings.TrimPrefix(of, "\ufeff")) {
			text.WriteString(sign + strings.TrimRight(line, "\r\n") + "\n")
		}
	}
	for _, view := range views {
		path, _ := view.Input["file_path"].(string)
		content, writes := view.Input["content"].(string)
		old, hasOld := view.Input["old_string"].(string)
		fresh, hasNew := view.Input["new_string"].(string)
		switch {
		case path == "" || strings.ContainsAny(path, "\r\n") || !writes && (!hasOld || !hasNew):
			return "", errors.New("updatedInput needs file_path, with content or with old_string and new_string")
		case writes:
			text.WriteString("*** Add File: " + path + "\n")
			lines("+", content)
		case view.removes && fresh == "":
			text.WriteString("*** Delete File: " + path + "\n")
		default:
			text.WriteString("*** Update File: " + path + "\n@@\n")
			lines("-", old)
			lines("+", fresh)
		}
	}
	return "*** Begin Patch\n" + text.String() + "*** End Patch\n", nil
}
