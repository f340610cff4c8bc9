package adapters

import (
	"path/filepath"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// view answers the tools. A search asks about every file, so one look at the disk serves for a
// moment, or until a command has run.
type view struct {
	layout  func() *layout
	secrets func() *secrets

	mu    sync.Mutex
	taken time.Time
	rules domain.Rules
}

func (v *view) current() domain.Rules {
	v.mu.Lock()
	defer v.mu.Unlock()
	if time.Since(v.taken) > 100*time.Millisecond {
		now, _ := v.secrets().find() // past the scan's limit, names still tell
		v.rules, v.taken = v.layout().rules(protocol.SandboxWorkspaceWrite, now.files), time.Now()
	}
	return v.rules
}

func (v *view) outdate() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.taken = time.Time{}
}

func (v *view) reach(path string) sandbox.Access {
	if domain.ByName(filepath.Base(path)) != domain.Innocent && !domain.Allowed(v.layout().allowed, path) {
		if secret, _ := isSecret(path, path, false); secret {
			return sandbox.Hidden
		}
	}
	return v.current().ReachByAnyName(path)
}

func (v *view) Redact(text string) string {
	if text == "" {
		return text
	}
	v.current()
	return v.secrets().redact(text)
}
