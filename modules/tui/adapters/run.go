// Package adapters puts the interface on a real terminal.
package adapters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/app"
	tui "github.com/lintel/lintel/modules/tui/contract"
	"github.com/lintel/lintel/modules/tui/domain/keys"
)

// Run shows the interface until the user leaves, and restores the terminal however that happens.
func Run(ctx context.Context, launch tui.Launch) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) || os.Getenv("TERM") == "dumb" {
		return protocol.Errorf(protocol.CodeInvalid, "the interface needs a terminal; in scripts and pipes, use: lintel exec PROMPT")
	}
	set := launch.Settings
	bound, err := keys.Bind(set.Keys)
	switch {
	case err != nil:
		return err
	case !slices.Contains([]string{"", "auto", "dark", "light"}, set.Theme):
		return protocol.Errorf(protocol.CodeInvalid, "theme: %q is none of auto, dark and light", set.Theme)
	case !slices.Contains([]string{"", "auto", "bell", "off"}, set.Notifications):
		return protocol.Errorf(protocol.CodeInvalid, "notifications: %q is none of auto, bell and off", set.Notifications)
	}
	tty, err := tcell.NewDevTty()
	if err != nil {
		return fmt.Errorf("open the terminal: %w", err)
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal kills the program, should leaving take too long.
	context.AfterFunc(ctx, stop)

	t := newTerminal(tty, set, os.Getenv)
	abandon := func() error { return nil }
	if launch.Remote != "" {
		// ssh may ask for a password or about a host's key, which needs the terminal as the shell left it.
		client, err := launch.Connect(ctx)
		if err != nil {
			return err
		}
		launch.Connect, abandon = func(context.Context) (protocol.Client, error) { return client, nil }, client.Close
	}
	if err := t.engage(); err != nil {
		return errors.Join(fmt.Errorf("open the terminal: %w", err), abandon())
	}
	defer t.close()
	return app.Run(ctx, launch, bound, t, Desk{Home: launch.Home, Dir: launch.Dir})
}
