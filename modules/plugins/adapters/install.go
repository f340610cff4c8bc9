package adapters

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	plugins "github.com/lintel/lintel/modules/plugins/contract"
	"github.com/lintel/lintel/modules/plugins/domain"
)

// Installer changes a store, in dialogue with a person.
type Installer struct {
	Store
	// Dir is where relative paths start.
	Dir string
	Out io.Writer
	Ask func(context.Context, protocol.Approval) protocol.Answer
	// Audited puts a transport's requests on record.
	Audited func(http.RoundTripper) http.RoundTripper
	// Hooks describes a plugin's hooks that would run, and those that cannot.
	Hooks func(plugins.Plugin) (lines, faults []string)
}

// Install adds what a source holds. Other content under a name that is pinned is refused.
func (in Installer) Install(ctx context.Context, typed domain.Source, skillsOnly bool) (err error) {
	want := domain.Pin{SkillsOnly: skillsOnly}
	if name, marketplace, ok := domain.SplitEntry(typed.Location); ok && !in.exists(typed.Location) {
		want.Entry.Name, typed.Location = name, marketplace
	}
	if want.Source, err = in.locate(typed); err != nil {
		return err
	}
	return in.onBench(func(b *bench) error {
		next, err := b.resolve(ctx, want)
		if err != nil {
			return err
		}
		return b.offer(ctx, next, false)
	})
}

// Update fetches plugins from where they came, or all of them if none is named.
func (in Installer) Update(ctx context.Context, names []string) error {
	return in.each(names, func(b *bench, name string, pin domain.Pin) error {
		next, err := b.resolve(ctx, pin)
		if next.name = name; err != nil {
			return err
		}
		return b.offer(ctx, next, true)
	})
}

// Restore installs exactly what the lock pins, for each plugin that is missing or changed.
func (in Installer) Restore(ctx context.Context) error {
	return in.each(nil, func(b *bench, name string, pin domain.Pin) error {
		if _, err := in.open(name, pin, true); err == nil {
			say(in.Out, "%s is up to date.", name)
			return nil
		}
		got, err := b.fetch(ctx, pin.Resolved)
		if err != nil {
			return err
		}
		next, err := b.stage(got, pin)
		if next.name = name; err != nil {
			return err
		}
		return b.offer(ctx, next, false)
	})
}

func (in Installer) each(names []string, work func(*bench, string, domain.Pin) error) error {
	lock, failed := in.lock()
	if len(names) == 0 && failed == nil {
		if names = slices.Sorted(maps.Keys(lock.Plugins)); len(names) == 0 {
			say(in.Out, noPlugins)
		}
	}
	for _, name := range names {
		err := unknown(name)
		if pin, ok := lock.Plugins[name]; ok {
			err = in.onBench(func(b *bench) error { return work(b, name, pin) })
		}
		failed = errors.Join(failed, err)
	}
	return failed
}

func unknown(name string) error {
	return protocol.Errorf(protocol.CodeInvalid, "nothing is installed as %q; `lintel plugin list` shows what is", name)
}

// candidate is a plugin on the bench.
type candidate struct {
	name, dir string
	pin       domain.Pin
}

// resolve fetches what a pin's source holds now.
func (b *bench) resolve(ctx context.Context, pin domain.Pin) (candidate, error) {
	got, err := b.fetch(ctx, pin.Source)
	if err == nil && pin.Entry.Name != "" {
		got, pin.Entry, err = b.entry(ctx, got, pin.Entry.Name)
	}
	if err != nil {
		return candidate{}, err
	}
	return b.stage(got, pin)
}

func (b *bench) stage(got fetched, pin domain.Pin) (candidate, error) {
	into, err := b.folder()
	if err != nil {
		return candidate{}, err
	}
	from, err := got.at(got.source.Path)
	pin.Resolved, pin.Files = got.source, map[string]domain.File{}
	if err == nil && pin.Entry.Name == "" && !pin.SkillsOnly {
		err = notOnlyMarketplace(got)
	}
	if info, _ := fs.Stat(got.files, from); err == nil && (info == nil || !info.IsDir()) {
		err = fmt.Errorf("it has no folder %q", from)
	}
	if err == nil {
		err = into.seal(got.files, from, ".", pin.Files)
	}
	var manifest domain.Manifest
	if err == nil {
		manifest, err = domain.ReadManifest(into.FS())
	}
	name := cmp.Or(domain.Name(pin.Entry.Name), domain.Name(manifest.Name), domain.Name(path.Base(from)), got.source.Stem())
	if err == nil && name == "" {
		err = errors.New("neither its manifest nor its folder has a name with Latin letters or digits")
	}
	if err != nil {
		return candidate{}, fmt.Errorf("read %s: %w", got.source, err)
	}
	return candidate{name, into.Name(), pin}, nil
}

// offer shows a candidate, and installs it after a yes. Only with repin may it differ from the lock.
func (b *bench) offer(ctx context.Context, next candidate, repin bool) error {
	lock, err := b.lock()
	if err != nil {
		return err
	}
	old, pinned := lock.Plugins[next.name]
	changes := next.pin.Changes(old)
	if pinned && len(changes) > 0 && !repin {
		return fmt.Errorf("%s does not match the lock file (%s); `lintel plugin update %[1]s` takes what %[3]s has now, and `lintel plugin remove %[1]s` frees the name",
			next.name, shown(changes[0]), old.Source)
	}
	if pinned && len(changes) == 0 {
		if _, err := b.open(next.name, old, true); err == nil {
			say(b.Out, "%s is up to date.", next.name)
			return nil
		}
	}
	if err := b.preview(next); err != nil {
		return fmt.Errorf("read %s: %w", next.pin.Resolved, err)
	}
	if pinned {
		section(b.Out, "Changes", changes)
	}
	if !b.agrees(ctx, "Install "+next.name+"?") {
		return fmt.Errorf("%s was not installed", next.name)
	}
	b.release()
	err = b.amend(func(lock domain.Lock) error {
		if !reflect.DeepEqual(lock.Plugins[next.name], old) {
			return errors.New("another command has just changed it")
		}
		lock.Plugins[next.name] = next.pin
		if err := os.MkdirAll(b.place(next.name).Data, 0o700); err != nil {
			return err
		}
		return b.swap(next.dir, b.place(next.name).Root)
	})
	if err != nil {
		return fmt.Errorf("install %s: %w", next.name, err)
	}
	say(b.Out, "Installed %s. New threads have it.", next.name)
	return nil
}

// agrees does not let a question that waits for a line hold up an interrupt.
func (in Installer) agrees(ctx context.Context, question string) bool {
	answer := make(chan protocol.Answer, 1)
	go func() { answer <- in.Ask(ctx, protocol.Approval{Reason: question}) }()
	select {
	case given := <-answer:
		return given.Decision.Yes()
	case <-ctx.Done():
		return false
	}
}

func (b *bench) swap(fresh, root string) error {
	aside := filepath.Join(b.dir, "old")
	if err := os.MkdirAll(filepath.Dir(root), 0o700); err != nil {
		return err
	}
	if err := os.Rename(root, aside); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := os.Rename(fresh, root)
	if err != nil {
		_ = os.Rename(aside, root) // there may have been none
	}
	return err
}

// Remove deletes a plugin with its data.
func (in Installer) Remove(name string) error {
	err := in.amend(func(lock domain.Lock) error {
		if _, ok := lock.Plugins[name]; !ok {
			return unknown(name)
		}
		delete(lock.Plugins, name)
		return errors.Join(os.RemoveAll(in.place(name).Root), os.RemoveAll(in.place(name).Data))
	})
	if err == nil {
		say(in.Out, "Removed %s.", name)
	}
	return err
}

// amend changes the lock file, one process at a time. Readers see it whole.
func (s Store) amend(change func(domain.Lock) error) error {
	turn := flock.New(filepath.Join(s.Home, ".plugins.busy"))
	if err := turn.Lock(); err != nil {
		return err
	}
	defer turn.Close()
	lock, err := s.lock()
	if err == nil {
		err = change(lock)
	}
	if err != nil {
		return err
	}
	data, _ := json.MarshalIndent(lock, "", " ") // it holds only plain values
	return disk.Replace(s.lockPath(), append(data, '\n'), disk.Synced)
}
