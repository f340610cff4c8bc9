package adapters

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/model/domain"
)

const maxKey = 16 << 10

// Login is `lintel login`. It reads the key from in: at a terminal without echo, after asking for the
// provider if p names none.
func (d Directory) Login(ctx context.Context, p protocol.ProviderSetParams, in *os.File, out io.Writer) (err error) {
	if term.IsTerminal(int(in.Fd())) {
		err = askLogin(&p, in, out)
	} else if p.Provider == "" {
		err = invalid("name the provider, as in: lintel login openai < key.txt")
	} else {
		var key []byte
		key, err = io.ReadAll(io.LimitReader(in, maxKey+1))
		p.APIKey = strings.TrimPrefix(string(key), "\uFEFF")
	}
	switch {
	case err != nil:
		return err
	case len(p.APIKey) > maxKey:
		return invalid("the key is longer than %d KB", maxKey>>10)
	case strings.TrimSpace(p.APIKey) == "" && p.BaseURL == "" && p.Model == "":
		return invalid("no key was given, so nothing is stored")
	}
	if err := d.Set(ctx, p); err != nil {
		return err
	}
	fmt.Fprintf(out, "Stored in %s.\n", filepath.Join(d.Home, loginFile))
	if s, id, err := d.resolve(ctx, ""); err == nil {
		fmt.Fprintf(out, "New threads use %s.\n", domain.Printable(s.provider+"/"+id, nil))
	}
	if window := d.assumedWindow(ctx, p.Provider); window > 0 {
		fmt.Fprintf(out, "Its window is not known, and is taken to be %d tokens. To correct that, set model_context_window in %s.\n", window, filepath.Join(d.Home, "config.yaml"))
	}
	return nil
}

// askLogin works in raw mode, where Ctrl-C is a key and so cannot leave the terminal without its echo.
func askLogin(p *protocol.ProviderSetParams, in *os.File, out io.Writer) error {
	state, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return fmt.Errorf("hide the terminal's input: %w", err)
	}
	defer func() { _ = term.Restore(int(in.Fd()), state) }()
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, out}, "Provider: ")
	if p.Provider == "" {
		presets := slices.DeleteFunc(domain.Presets(), func(p domain.Preset) bool { return p.BaseURL == "" })
		for i, preset := range presets {
			fmt.Fprintf(terminal, "%2d  %-16s %s\n", i+1, preset.Name, preset.Title)
		}
		if p.Provider, err = terminal.ReadLine(); err != nil {
			return invalid("nothing is stored")
		}
		if n, err := strconv.Atoi(strings.TrimSpace(p.Provider)); err == nil && n >= 1 && n <= len(presets) {
			p.Provider = presets[n-1].Name
		}
	}
	if p.APIKey, err = terminal.ReadPassword("Key for " + p.Provider + " (not shown): "); err != nil {
		return invalid("nothing is stored")
	}
	return nil
}
