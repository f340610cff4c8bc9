package adapters

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// What a temporary file holds.
const (
	roleNew  = "new"  // content that is not yet in its place
	roleOld  = "old"  // content that the plan replaces or deletes
	roleOnly = "only" // the same, but it may be on its way to a place that is not yet written
)

// abandoned is the age from which a temporary file cannot belong to a process that still writes.
const abandoned = time.Minute

// sibling names a temporary file so that, after a kill, a person can tell what it holds and sweep how old it is.
func sibling(path, role string) string {
	name := filepath.Base(path)
	if len(name) > 200 {
		name = strings.ToValidUTF8(name[:200], "")
	}
	return filepath.Join(filepath.Dir(path), fmt.Sprintf("%s%08x%08x.%s.%s", patch.TempPrefix, uint32(time.Now().Unix()), rand.Uint32(), role, name))
}

// sweep removes what killed processes have left in the folders of the jobs.
func sweep(jobs []job) {
	folders := map[string]bool{}
	for _, j := range jobs {
		folders[filepath.Dir(j.Path)] = true
	}
	for folder := range folders {
		dir, err := os.Open(folder)
		if err != nil {
			continue
		}
		names, _ := dir.Readdirnames(-1)
		dir.Close()
		for _, name := range names {
			if isAbandoned(name) {
				_ = os.Remove(filepath.Join(folder, name)) // it does no harm if it stays
			}
		}
	}
}

func isAbandoned(name string) bool {
	rest, temporary := strings.CutPrefix(name, patch.TempPrefix)
	if !temporary {
		return false
	}
	parts := strings.SplitN(rest, ".", 3)
	stamp, err := strconv.ParseUint(parts[0], 16, 64)
	return err == nil && len(parts) == 3 && len(parts[0]) == 16 && (parts[1] == roleNew || parts[1] == roleOld) &&
		time.Since(time.Unix(int64(stamp>>32), 0)) > abandoned
}
