package adapters

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	disk "github.com/lintel/lintel/modules/disk/contract"
)

// controlStamps record the files through which git could be made to run code.
type controlStamps map[string]stamp

func stampControls(paths []string) controlStamps {
	stamps := controlStamps{}
	add := func(path string) {
		if now := stampOf(path); now != (stamp{}) && !leadsHome(path) {
			stamps[path] = now
			if target, err := os.Readlink(path); err == nil {
				target = anchored(filepath.Dir(path), target)
				stamps[target] = stampOf(target)
			}
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			add(path)
			continue
		}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if !entry.IsDir() && !strings.HasSuffix(entry.Name(), ".sample") {
				add(filepath.Join(path, entry.Name()))
			}
		}
	}
	return stamps
}

// leadsHome reports whether path is the commondir of a linked worktree as git writes it, which names the
// repository's own, guarded settings. While a worktree is added or removed, the file is empty or gone.
func leadsHome(path string) bool {
	const usual = "../..\n"
	entry := filepath.Dir(path)
	if filepath.Base(path) != "commondir" || filepath.Base(filepath.Dir(entry)) != "worktrees" || disk.Resolved(path) != path {
		return false
	}
	text, err := disk.ReadFile(path, int64(len(usual)))
	return err == nil && (len(text) == 0 || string(text) == usual) || stampOf(path) == (stamp{})
}

// changedSince lists what is new or different. What is gone runs nothing.
func (now controlStamps) changedSince(before controlStamps) (paths []string) {
	for path, stamp := range now {
		if before[path] != stamp {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}
