package domain

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// A reference is the mark and a hash, inside a JSON string. It stands for the bytes of that hash.
const (
	mark     = "@value:"
	hashSize = 2 * sha256.Size
)

// The sizes from which a string is stored apart. Those of a header recur in every thread.
const (
	LargeValue  = 16 << 10
	LargeHeader = 1 << 10
)

// Hash names a value.
func Hash(value []byte) string {
	sum := sha256.Sum256(value)
	return hex.EncodeToString(sum[:])
}

// Shrink hands each string of at least large bytes in a line of valid JSON to keep, and leaves a
// reference. So it does with a string that holds the mark, which thus is never anything but a reference.
func Shrink(line []byte, large int, keep func(hash string, value []byte) error) ([]byte, error) {
	if len(line) < large && !bytes.Contains(line, []byte(mark)) {
		return line, nil
	}
	var out []byte
	for {
		start := bytes.IndexByte(line, '"') + 1
		if start == 0 {
			return append(out, line...), nil
		}
		end := start + stringLength(line[start:])
		if text := line[start:end]; len(text) >= large || bytes.Contains(text, []byte(mark)) {
			start += dataURLHead(text)
			hash := Hash(line[start:end])
			if err := keep(hash, line[start:end]); err != nil {
				return nil, err
			}
			out = append(append(out, line[:start]...), mark+hash+`"`...)
		} else {
			out = append(out, line[:end+1]...)
		}
		line = line[end+1:]
	}
}

// stringLength finds the quote that closes a JSON string.
func stringLength(text []byte) int {
	i := 0
	for ; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

// dataURLHead measures what stays in the line, so that an image is one value as a URL and as bytes.
func dataURLHead(text []byte) int {
	head, _, found := bytes.Cut(text[:min(len(text), 80)], []byte(";base64,"))
	if !found || !bytes.HasPrefix(head, []byte("data:")) || bytes.Contains(head, []byte(mark)) {
		return 0
	}
	return len(head) + len(";base64,")
}

// Expand reverses Shrink.
func Expand(line []byte, fetch func(hash string) ([]byte, error)) ([]byte, error) {
	var out []byte
	for {
		before, after, found := bytes.Cut(line, []byte(mark))
		if !found && out == nil {
			return line, nil
		}
		if out = append(out, before...); !found {
			return out, nil
		}
		if !startsWithHash(after) {
			return nil, fmt.Errorf("%w: a reference has no hash", ErrDamaged)
		}
		hash := string(after[:hashSize])
		value, err := fetch(hash)
		if err != nil {
			return nil, err
		}
		if Hash(value) != hash {
			return nil, fmt.Errorf("%w: the value %s is missing or changed", ErrDamaged, hash)
		}
		out, line = append(out, value...), after[hashSize:]
	}
}

// References gives the hashes that a line refers to.
func References(line []byte) (hashes []string) {
	for _, after := range bytes.Split(line, []byte(mark))[1:] {
		if startsWithHash(after) {
			hashes = append(hashes, string(after[:hashSize]))
		}
	}
	return hashes
}

func startsWithHash(text []byte) bool {
	return len(text) >= hashSize && len(bytes.Trim(text[:hashSize], "0123456789abcdef")) == 0
}
