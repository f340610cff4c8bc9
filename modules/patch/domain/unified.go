package domain

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"strings"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

const contextLines = 3

// Diff returns git's form of a unified diff from one file, named with forward slashes, to another.
// A nil file is absent. It is empty if git could not tell the two apart.
func Diff(from, to string, before, after *patch.File) string {
	if before != nil && after != nil && before.IsLink() != after.IsLink() {
		return Diff(from, from, before, nil) + Diff(to, to, nil, after)
	}
	var b strings.Builder
	var old, now []byte
	oldName, newName := gitName("a/"+from), gitName("b/"+to)
	title := "diff --git " + oldName + " " + newName + "\n"
	switch {
	case before == nil && after == nil:
	case before == nil:
		now, oldName = after.Data, "/dev/null"
		fmt.Fprintf(&b, "new file mode %s\n", gitMode(after))
	case after == nil:
		old, newName = before.Data, "/dev/null"
		fmt.Fprintf(&b, "deleted file mode %s\n", gitMode(before))
	default:
		old, now = before.Data, after.Data
		if gitMode(before) != gitMode(after) {
			fmt.Fprintf(&b, "old mode %s\nnew mode %s\n", gitMode(before), gitMode(after))
		}
		if from != to {
			fmt.Fprintf(&b, "rename from %s\nrename to %s\n", gitName(from), gitName(to))
		}
	}
	switch {
	case bytes.Equal(old, now):
	case isBinary(old) || isBinary(now):
		fmt.Fprintf(&b, "index %x..%x\nGIT binary patch\n", blobID(before), blobID(after))
		writeLiteral(&b, now)
	default:
		fmt.Fprintf(&b, "--- %s\n+++ %s\n", terminated(oldName), terminated(newName))
		writeHunks(&b, split(old, 0), split(now, 0))
	}
	if b.Len() == 0 {
		return ""
	}
	return title + b.String()
}

func gitMode(f *patch.File) string {
	switch {
	case f.IsLink():
		return "120000"
	case f.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// gitName quotes a name as C would, if it needs that.
func gitName(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			b.Write([]byte{'\\', c})
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	if b.Len() == len(name) {
		return name
	}
	return `"` + b.String() + `"`
}

// terminated ends a name that holds a space with a tab, so that no part of it is read as a date.
func terminated(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

func writeHunks(b *strings.Builder, old, now *text) {
	write := func(op byte, t *text, r region) {
		for i := r.from; i < r.to; i++ {
			b.WriteByte(op)
			b.Write(t.span(i, i+1))
			if i == t.count()-1 && t.open() {
				b.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	for rest := compare(old, now); len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].old.from-rest[n-1].old.to <= 2*contextLines {
			n++
		}
		first, last := rest[0], rest[n-1]
		lead, trail := min(contextLines, first.old.from), min(contextLines, old.count()-last.old.to)
		fmt.Fprintf(b, "@@ -%s +%s @@\n", lineRange(first.old.from-lead, last.old.to+trail), lineRange(first.new.from-lead, last.new.to+trail))
		at := first.old.from - lead
		for _, d := range rest[:n] {
			write(kept, old, region{at, d.old.from})
			write(removed, old, d.old)
			write(added, now, d.new)
			at = d.old.to
		}
		write(kept, old, region{at, at + trail})
		rest = rest[n:]
	}
}

func lineRange(from, to int) string {
	return fmt.Sprintf("%d,%d", min(from+1, to), to-from)
}

// blobID is the name that git gives a file's content, without which it applies no binary patch.
func blobID(f *patch.File) []byte {
	if f == nil {
		return make([]byte, sha1.Size)
	}
	h := sha1.New()
	h.Write(fmt.Appendf(nil, "blob %d\x00", len(f.Data)))
	h.Write(f.Data)
	return h.Sum(nil)
}

// writeLiteral writes data deflated and in git's base 85, each line led by a letter for its length.
func writeLiteral(b *strings.Builder, data []byte) {
	const (
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
		digits  = "0123456789" + lengths + "!#$%&()*+-;<=>?@^_`{|}~"
	)
	var packed bytes.Buffer
	z := zlib.NewWriter(&packed)
	_, _ = z.Write(data) // a buffer cannot fail
	_ = z.Close()
	fmt.Fprintf(b, "literal %d\n", len(data))
	for packed.Len() > 0 {
		var row [len(lengths)]byte
		n := copy(row[:], packed.Next(len(row)))
		b.WriteByte(lengths[n-1])
		for i := 0; i < n; i += 4 {
			var group [5]byte
			for k, v := 4, binary.BigEndian.Uint32(row[i:]); k >= 0; k, v = k-1, v/85 {
				group[k] = digits[v%85]
			}
			b.Write(group[:])
		}
		b.WriteByte('\n')
	}
	b.WriteByte('\n')
}
