package adapters

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	config "github.com/lintel/lintel/modules/config/contract"
)

// Awaiting answers protocol.TrustRead.
func Awaiting(l config.Loader) (protocol.Trust, error) {
	project, err := l.Project()
	trust := protocol.Trust{Root: project.Root, Lapsed: project.Lapsed}
	if err != nil || !awaits(project) {
		return trust, err
	}
	trust.Digest = placedDigest(project)
	for _, name := range slices.Sorted(maps.Keys(project.Files)) {
		trust.Files = append(trust.Files, protocol.File{Path: name, Text: strings.ToValidUTF8(string(project.Files[name]), "\uFFFD")})
	}
	return trust, nil
}

func awaits(project config.Project) bool {
	return project.Lapsed != "" || !project.Trusted && len(project.Files) > 0
}

// Admit refuses a project whose restrictions have lapsed.
func Admit(project config.Project) error {
	if project.Lapsed == "" {
		return nil
	}
	return protocol.Errorf(protocol.CodeInvalid, "%s What they forbid would be allowed. Put them back, review the change with 'lintel trust', or go on without them after 'lintel trust --withdraw'", project.Lapsed)
}

// Withdraw is `lintel trust --withdraw`. It works also where the project's files cannot be read.
func Withdraw(l config.Loader, out io.Writer) error {
	project, err := l.Project()
	if project.Root == "" {
		return err
	}
	if err := l.Trust(config.Project{Root: project.Root}); err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, "This project's settings are off until you trust them.")
	return err
}

// Give answers protocol.TrustGive.
func Give(l config.Loader, shown string) error {
	project, err := l.Project()
	if err != nil {
		return err
	}
	if placedDigest(project) != shown {
		return protocol.Errorf(protocol.CodeConflict, "the settings of %s have changed since they were shown", project.Root)
	}
	return l.Trust(project)
}

func placedDigest(project config.Project) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(digest(project.Files)+project.Root)))
}

// Review is `lintel trust`.
type Review struct {
	Loader config.Loader
	Ask    func(context.Context, protocol.Approval) protocol.Answer
	// Show gives each of a project's files whole.
	Show func(root string, files map[string][]byte) []protocol.FileUpdate
	// Settle has the architecture gate ask about changes to the policy.
	Settle func(context.Context, func(context.Context, protocol.Approval) protocol.Answer) protocol.ArchitectureCheck
	Out    io.Writer
}

// Run asks about all that waits for the user's yes, and reports whether nothing is left waiting.
func (r Review) Run(ctx context.Context) (settled bool, err error) {
	project, err := r.Loader.Project()
	if err != nil {
		return false, err
	}
	last := "Nothing here waits for your approval.\n"
	if settled = !awaits(project); !settled {
		ask, done := "Trust these settings of "+project.Root+"?", "Trusted this project's settings."
		if len(project.Files) == 0 {
			ask, done = "Go on without them?", "This project has no settings now."
		}
		question := protocol.Approval{Reason: strings.TrimSpace(project.Lapsed + " " + ask), Changes: r.Show(project.Root, project.Files)}
		if settled = r.Ask(ctx, question).Decision == protocol.Accept; settled {
			if err := r.Loader.Trust(project); err != nil {
				return false, err
			}
			if _, err := fmt.Fprintln(r.Out, done); err != nil {
				return false, err
			}
			last = ""
		}
	}
	check := r.Settle(ctx, func(ctx context.Context, question protocol.Approval) protocol.Answer {
		last = "Accepted the change to the architecture's rules.\n"
		return r.Ask(ctx, question)
	})
	switch {
	case check.Unchecked != "":
		return false, errors.New(check.Unchecked)
	case !settled || len(check.Unapproved) > 0:
		return false, nil
	}
	_, err = io.WriteString(r.Out, last)
	return true, err
}
