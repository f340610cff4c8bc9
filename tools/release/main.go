// Command release packs the commit that is checked out into one archive for each target, with a list of
// checksums. The same commit, tags and Go version give the same bytes on any machine.
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const sums = "SHA256SUMS"

var targets = []target{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	var wanted []target
	for _, t := range targets {
		if len(os.Args) == 2 || slices.Contains(os.Args[1:], string(t)) {
			wanted = append(wanted, t)
		}
	}
	if len(os.Args) < 2 || len(os.Args) > 2 && len(wanted) != len(os.Args)-2 {
		fmt.Fprintln(os.Stderr, "usage: release FOLDER [TARGET...]\nThe targets, all by default:", strings.Trim(fmt.Sprint(targets), "[]"))
		os.Exit(2)
	}
	if err := release(os.Args[1], wanted); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(out string, wanted []target) error {
	scratch, err := os.MkdirTemp("", "lintel-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	src, err := checkOut(scratch)
	if err != nil {
		return err
	}
	common, err := src.companions()
	if err != nil {
		return err
	}
	if err := prepare(out); err != nil {
		return err
	}
	var list strings.Builder
	for _, t := range wanted {
		files, err := src.programs(t)
		if err != nil {
			return err
		}
		maps.Copy(files, common)
		archive, err := t.pack(files, src.committed)
		if err != nil {
			return fmt.Errorf("pack %s: %w", t, err)
		}
		if err := os.WriteFile(filepath.Join(out, t.archive()), archive, 0o644); err != nil {
			return err
		}
		line := fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), t.archive())
		list.WriteString(line)
		fmt.Print(line)
	}
	return os.WriteFile(filepath.Join(out, sums), []byte(list.String()), 0o644)
}

// prepare removes an earlier release from the folder, so that it never mixes two commits.
func prepare(out string) error {
	names := []string{sums}
	for _, t := range targets {
		names = append(names, t.archive())
	}
	for _, name := range names {
		if err := os.Remove(filepath.Join(out, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return os.MkdirAll(out, 0o755)
}
