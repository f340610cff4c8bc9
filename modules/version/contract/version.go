// Package version says which build of Lintel is running. It reads what the go command stamped into the
// binary, so a release, a clone and go install need no flags of their own.
package version

import (
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/lintel/lintel"

// Build names one state of the source.
type Build struct {
	// Number is a release such as 0.1.0, Go's pseudo-version for any other commit, or "devel" where
	// nothing was stamped. It ends in +dirty if the checkout had changes.
	Number string
	// Commit is empty for a release that came through a module proxy, which does not tell.
	Commit string
}

func (b Build) String() string {
	if b.Commit == "" {
		return b.Number
	}
	return b.Number + " (commit " + b.Commit + ")"
}

var running = sync.OnceValue(func() Build {
	if info, ok := debug.ReadBuildInfo(); ok {
		return Of(info)
	}
	return Of(new(debug.BuildInfo))
})

// Running is this program's build.
func Running() Build { return running() }

// Of is the build of Lintel in a program, which may be another's that imports Lintel's client.
func Of(info *debug.BuildInfo) Build {
	const short = 12
	stamp, settings := info.Main.Version, info.Settings
	for _, dep := range info.Deps {
		if dep.Path == module {
			stamp, settings = dep.Version, nil
		}
	}
	number, stamped := strings.CutPrefix(stamp, "v")
	if !stamped {
		number = "devel"
	}
	for _, setting := range settings {
		if setting.Key == "vcs.revision" {
			return Build{number, setting.Value[:min(short, len(setting.Value))]}
		}
	}
	if parts := strings.Split(number, "-"); len(parts) > 2 && len(parts[len(parts)-1]) == short {
		return Build{number, parts[len(parts)-1]}
	}
	return Build{Number: number}
}
