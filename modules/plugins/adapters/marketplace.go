package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	"github.com/lintel/lintel/modules/plugins/domain"
)

func (in Installer) absolute(name string) string {
	if name = disk.Expand(name); filepath.IsAbs(name) { // a shell leaves ~ alone after NAME@
		return filepath.Clean(name)
	}
	return filepath.Join(in.Dir, name)
}

func (in Installer) exists(name string) bool {
	_, err := os.Stat(in.absolute(name))
	return err == nil
}

// locate reads a location as typed: the name of a marketplace, a path, a URL or owner/repository.
func (in Installer) locate(typed domain.Source) (domain.Source, error) {
	lock, err := in.lock()
	if known, ok := lock.Marketplaces[typed.Location]; ok || err != nil {
		if known.Ref = cmp.Or(typed.Ref, known.Ref); err == nil && typed.SHA256+typed.Path != "" {
			err = protocol.Errorf(protocol.CodeInvalid, "the marketplace %s says where its plugins are, so --path and --sha256 do not apply", typed.Location)
		}
		return known, err
	}
	if location, ref, ok := strings.Cut(typed.Location, "#"); ok && !in.exists(typed.Location) {
		typed.Location, typed.Ref = location, cmp.Or(typed.Ref, ref)
	}
	// A mistyped path must not send its name to GitHub.
	first, _, _ := strings.Cut(typed.Location, "/")
	switch short := domain.GitHub(typed.Location); {
	case typed.Location != "" && in.exists(typed.Location):
		typed.Location = in.absolute(typed.Location)
	case short != "" && !in.exists(first) && !typed.IsArchive():
		typed.Location = short
	case !typed.IsURL():
		return typed, protocol.Errorf(protocol.CodeInvalid, "%q is not a folder, a file, a URL or a known marketplace", typed.Location)
	}
	return typed, nil
}

func (f fetched) marketplace() (domain.Marketplace, error) {
	dir, err := f.at(f.source.Path)
	if err != nil {
		return domain.Marketplace{}, err
	}
	files, err := fs.Sub(f.files, dir)
	if err != nil {
		return domain.Marketplace{}, err
	}
	return domain.ReadMarketplace(files, f.listing)
}

// entry fetches one plugin of a marketplace.
func (b *bench) entry(ctx context.Context, market fetched, name string) (fetched, domain.Manifest, error) {
	var entry domain.Manifest
	var source domain.Source
	listed, err := market.marketplace()
	if err == nil {
		entry, source, err = listed.Find(name)
	}
	switch {
	case err != nil:
	case source.Location == "":
		if source.Path, err = domain.Inside(source.Path); err == nil {
			market.source.Path = path.Join(market.source.Path, source.Path)
			return market, entry, nil
		}
	case source.Host() == "" && market.source.Host() != "":
		err = fmt.Errorf("it is on another machine, and names a file of this one for %q", name)
	default:
		got, err := b.fetch(ctx, source)
		return got, entry, err
	}
	return fetched{}, entry, fmt.Errorf("read the marketplace %s: %w", market.source, err)
}

// notOnlyMarketplace refuses a source that lists plugins and is not itself one.
func notOnlyMarketplace(got fetched) error {
	dir, _ := got.at(got.source.Path) // the caller has checked it
	own, _ := fs.Glob(got.files, path.Join(dir, ".c*-plugin/plugin.json"))
	if listed, err := got.marketplace(); err == nil && len(listed.Plugins) > 0 && (own == nil || got.listing != "") {
		return protocol.Errorf(protocol.CodeInvalid, "it is a marketplace; install one of its %d plugins as NAME@SOURCE, such as %q",
			len(listed.Plugins), listed.Plugins[0].Name)
	}
	return nil
}

func (in Installer) browse(ctx context.Context, location string) (source domain.Source, listed domain.Marketplace, err error) {
	if source, err = in.locate(domain.Source{Location: location}); err != nil {
		return source, listed, err
	}
	err = in.onBench(func(b *bench) error {
		got, err := b.fetch(ctx, source)
		if err != nil {
			return err
		}
		if listed, err = got.marketplace(); err != nil {
			return fmt.Errorf("read the marketplace %s: %w", source, err)
		}
		return nil
	})
	return source, listed, err
}

// AddMarketplace remembers a marketplace under its own name.
func (in Installer) AddMarketplace(ctx context.Context, location string) error {
	source, listed, err := in.browse(ctx, location)
	if err != nil {
		return err
	}
	name := cmp.Or(domain.Name(listed.Name), source.Stem())
	err = in.amend(func(lock domain.Lock) error {
		if old, taken := lock.Marketplaces[name]; taken && old != source {
			return fmt.Errorf("%s already names the marketplace %s; remove that first", name, old)
		}
		lock.Marketplaces[name] = source
		return nil
	})
	if err == nil {
		say(in.Out, "Added %s. Install one of its %d plugins as NAME@%[1]s.", name, len(listed.Plugins))
	}
	return err
}

// RemoveMarketplace forgets a marketplace.
func (in Installer) RemoveMarketplace(name string) error {
	return in.amend(func(lock domain.Lock) error {
		if _, ok := lock.Marketplaces[name]; !ok {
			return protocol.Errorf(protocol.CodeInvalid, "there is no marketplace %q", name)
		}
		delete(lock.Marketplaces, name)
		return nil
	})
}

// ListMarketplaces prints the plugins of the given marketplaces, or without any, the known marketplaces.
func (in Installer) ListMarketplaces(ctx context.Context, locations []string) error {
	lock, failed := in.lock()
	for _, location := range locations {
		_, listed, err := in.browse(ctx, location)
		failed = errors.Join(failed, err)
		for _, entry := range listed.Plugins {
			say(in.Out, "%s  %s", shown(entry.Name), brief(entry.Description))
		}
	}
	if len(locations) > 0 || failed != nil {
		return failed
	}
	if len(lock.Marketplaces) == 0 {
		say(in.Out, "No marketplaces. Add one with `lintel plugin marketplace add SOURCE`.")
	}
	for _, name := range slices.Sorted(maps.Keys(lock.Marketplaces)) {
		say(in.Out, "%s  %s", name, shown(lock.Marketplaces[name].String()))
	}
	return nil
}
