package adapters

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// settings are those of git's that bear on what it ignores.
type settings struct {
	excludes string // the user's global file
	fold     bool
	stamp    string // of the files that they came from
}

// knownSettings spares asking git again, by repository, until its settings file or the user's changes.
type knownSettings struct{ byTop sync.Map }

// of takes a work tree and its git folder.
func (k *knownSettings) of(ctx context.Context, top, own string) settings {
	home, _ := os.UserHomeDir()
	users := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	set := settings{excludes: filepath.Join(users, "ignore")}
	for _, file := range []string{filepath.Join(own, "config"), filepath.Join(users, "config"), cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig"))} {
		if info, err := os.Stat(file); err == nil {
			set.stamp += fmt.Sprintln(file, info.Size(), info.ModTime().UnixNano())
		}
	}
	if known, ok := k.byTop.Load(top); ok && known.(settings).stamp == set.stamp {
		return known.(settings)
	}
	for setting := range strings.SplitSeq(ask(ctx, top, "config", "-z", "--type=path", "--get-regexp", `^core\.(excludesfile|ignorecase)$`), "\x00") {
		switch key, value, _ := strings.Cut(setting, "\n"); key {
		case "core.excludesfile":
			set.excludes = from(top, value)
		case "core.ignorecase":
			set.fold = slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
		}
	}
	if ctx.Err() == nil {
		k.byTop.Store(top, set)
	}
	return set
}

func from(dir, path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
