package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/hooks/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// version is one content of a script. A script that is not there has the zero text, and is not present.
type version struct {
	name, text string
	present    bool
}

// pin accepts a hook's scripts as they are now.
func (r *Runner) pin(hook domain.Hook) {
	for name, text := range r.Scripts(r.Root, hook.Line()) {
		r.named[hook.Line()] = append(r.named[hook.Line()], name)
		r.accepted[version{name, string(text), true}] = true
	}
}

// versions lists the scripts that a hook could run now. A relative path leads into the worktree, if there is one.
func (r *Runner) versions(hook domain.Hook, dir string) (all []version) {
	for _, root := range slices.Compact([]string{r.Root, dir}) {
		found := r.Scripts(root, hook.Line())
		for _, name := range slices.Sorted(maps.Keys(found)) {
			all = append(all, version{name, string(found[name]), true})
		}
		for _, name := range r.named[hook.Line()] {
			if _, ok := found[name]; !ok && root == r.Root {
				all = append(all, version{name: name})
			}
		}
	}
	return all
}

// vet asks before a script runs that has changed under the thread: hooks are not confined, and the model
// can write to the project.
func (r *Runner) vet(ctx context.Context, turn tools.Turn, hook domain.Hook) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, script := range r.versions(hook, r.Folder(turn.Cwd)) {
		if r.accepted[script] {
			continue
		}
		reason := script.name + " has changed since this thread began"
		question := protocol.Approval{
			Reason: fmt.Sprintf("%s, and %s would run it outside the sandbox", reason, hook.Name()),
			Text:   "    " + strings.ReplaceAll(r.Redact(script.text), "\n", "\n    "),
		}
		if !script.present {
			question.Text = "It is gone, or no longer a script inside the project."
		}
		if turn.ApprovalPolicy == protocol.AskNever || !turn.Ask(ctx, question).Decision.Yes() {
			return errors.New(reason + ", and was not approved")
		}
		r.accepted[script] = true
	}
	return nil
}
