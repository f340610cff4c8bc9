package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// Check is a finding from elsewhere in Lintel, for Doctor to show with its own.
type Check struct {
	Subject, Detail string
	Err             error
}

// Doctor tries the sandbox and prints what is enforced. It reports whether Lintel is fit for use,
// which it is without a sandbox too: it asks instead.
func Doctor(out io.Writer, scope sandbox.Scope, checks ...Check) (fit bool) {
	b := Open(scope).(*box)
	defer b.Close()
	say := func(state, subject, detail string) {
		lines := strings.Split(detail, "\n")
		for i := range lines {
			lines[i] = plaintext.Quote(lines[i])
		}
		fmt.Fprintf(out, "%-5s %-9s %s\n", state, subject, strings.Join(lines, "\n"+strings.Repeat(" ", 16)))
	}
	fit = true
	now, scanErr := b.secrets().find()
	for _, err := range []error{b.uplink.invalid, scanErr} {
		if err != nil {
			checks = append(checks, Check{Subject: "sandbox", Err: err})
		}
	}
	for _, check := range checks {
		if check.Err != nil {
			fit = false
			say("fail", check.Subject, check.Err.Error())
		} else {
			say("ok", check.Subject, check.Detail)
		}
	}
	if err := b.Confines(); err != nil {
		asks := "Commands that are not read-only ask first. All run unconfined, with known secrets redacted."
		if errors.Is(err, sandbox.ErrReadOnly) {
			asks = "Read-only commands are confined. Others ask first, and run unconfined with known secrets redacted."
		}
		say("warn", "sandbox", err.Error()+"\n"+asks+"\n"+advice())
		return fit
	}
	say("ok", "sandbox", enforcement)
	say("ok", "writable", strings.Join(b.layout().roots, ", ")+" and the thread's temporary files")
	masks, _ := b.secrets().masks(now.files)
	say("ok", "secrets", "hidden: "+domain.List(append([]string{"the usual credential folders"}, masks...)))
	if tracked := slices.DeleteFunc(slices.Clone(now.files), func(path string) bool { return slices.Contains(masks, path) }); len(tracked) > 0 {
		say("warn", "secrets", "git tracks these, so commands can read them, though their values are redacted:\n"+domain.List(tracked)+
			"\nTest data needs no action. Take a real secret out of git with \"git rm --cached FILE\", and it is hidden.")
	}
	hosts := scope.Settings.AllowedHosts
	if scope.Settings.WorkspaceWrite.NetworkAccess {
		hosts = append([]string{"every public host"}, hosts...)
	}
	for _, credential := range b.uplink.hosts.Brokered {
		hosts = append(slices.Clip(hosts), credential.Target.String()+" (with a credential)")
	}
	say("ok", "network", "allowed in the settings: "+cmp.Or(domain.List(hosts), "no host")+"; others need a rule or an approval")
	return fit
}

// Try runs one command as a thread would, and gives its exit code.
func Try(ctx context.Context, scope sandbox.Scope, cmd sandbox.Command) (code int, err error) {
	b := Open(scope)
	defer func() { err = errors.Join(err, b.Close()) }()
	p, err := b.Start(ctx, cmd)
	if err != nil {
		return 0, err
	}
	return p.Wait()
}

// Lacks gives Confines' answer where the machine shows signs of having no sandbox. Elsewhere it is nil at
// once, since to be sure would take the start of one.
func Lacks(box sandbox.Box) error {
	if !doubtful() {
		return nil
	}
	return box.Confines()
}
