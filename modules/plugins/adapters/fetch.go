package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/modules/plugins/domain"
)

const fetchLimit = 10 * time.Minute

// bench is the scratch space of one piece of work.
type bench struct {
	Installer
	dir   string
	roots []*os.Root
}

func (in Installer) onBench(work func(*bench) error) (err error) {
	b := &bench{Installer: in}
	if b.dir, err = os.MkdirTemp(in.Home, ".fetch-"); err != nil {
		return err
	}
	defer func() {
		b.release()
		err = errors.Join(err, os.RemoveAll(b.dir))
	}()
	return work(b)
}

// release closes the bench's folders: Windows neither moves nor removes an open one.
func (b *bench) release() {
	for _, root := range b.roots {
		root.Close()
	}
	b.roots = nil
}

func (b *bench) folder() (*folder, error) {
	f, err := newFolder(b.dir)
	if err == nil {
		b.roots = append(b.roots, f.Root)
	}
	return f, err
}

// fetched is a source on this machine.
type fetched struct {
	files fs.FS
	// source has the commit in place of a branch.
	source domain.Source
	// top is the folder that the source's Path starts from.
	top string
	// listing is the marketplace file, if the source names one.
	listing string
}

// at gives a folder of the source.
func (f fetched) at(folder string) (string, error) {
	folder, err := domain.Inside(folder)
	return path.Join(f.top, folder), err
}

func (b *bench) fetch(ctx context.Context, source domain.Source) (got fetched, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchLimit)
	defer cancel()
	if ctx.Err() != nil {
		return got, context.Cause(ctx)
	}
	got = fetched{source: source, top: "."}
	isListing := strings.HasSuffix(source.File(), ".json")
	if !source.IsURL() && !source.IsArchive() && source.Ref == "" {
		err = b.local(&got, isListing)
	} else if into, failed := b.folder(); failed != nil {
		err = failed
	} else {
		switch got.files = into.FS(); {
		case source.IsArchive():
			got.top, err = b.archive(ctx, source, into)
		case isListing:
			_, err = b.download(ctx, source, into, "marketplace.json")
		default:
			got.source.Ref, err = b.clone(ctx, source, into)
		}
	}
	if err != nil {
		return got, fmt.Errorf("fetch %s: %w", source, err)
	}
	return got, nil
}

func (b *bench) local(got *fetched, isListing bool) error {
	dir := got.source.Location
	if isListing {
		got.listing = filepath.Base(dir)
		if i := slices.IndexFunc(domain.MarketplaceFiles, func(name string) bool { return strings.HasSuffix(filepath.ToSlash(dir), "/"+name) }); i >= 0 {
			got.listing = domain.MarketplaceFiles[i]
		}
		dir = filepath.Clean(dir[:len(dir)-len(got.listing)])
		got.source.Location = dir
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		b.roots, got.files = append(b.roots, root), root.FS()
	}
	return err
}

// archive unpacks a file that has the source's checksum. It gives the one folder that wraps all else, or ".".
func (b *bench) archive(ctx context.Context, source domain.Source, into *folder) (top string, err error) {
	if source.SHA256 == "" {
		return "", errors.New("an archive needs its checksum: give --sha256, or sha256 in the marketplace")
	}
	holder, err := b.folder()
	if err != nil {
		return "", err
	}
	got, err := b.download(ctx, source, holder, "archive")
	if err != nil {
		return "", err
	}
	if !strings.EqualFold(got.SHA256, strings.TrimSpace(source.SHA256)) {
		return "", fmt.Errorf("its SHA-256 is %s, not %q", got.SHA256, source.SHA256)
	}
	file, err := holder.Open("archive")
	if err != nil {
		return "", err
	}
	defer file.Close()
	if err := into.unpack(file, got.Size); err != nil {
		return "", fmt.Errorf("unpack it: %w", err)
	}
	entries, err := fs.ReadDir(into.FS(), ".")
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return leftBehind(e.Name()) })
	if len(entries) == 1 && entries[0].IsDir() && !slices.Contains([]string{".claude-plugin", ".codex-plugin", "skills", "commands", "agents", "hooks"}, entries[0].Name()) {
		return entries[0].Name(), err
	}
	return ".", err
}

func (b *bench) download(ctx context.Context, source domain.Source, into *folder, name string) (domain.File, error) {
	content, err := b.read(ctx, source)
	if err != nil {
		return domain.File{}, err
	}
	defer content.Close()
	return into.write(name, 0, content)
}

func (b *bench) read(ctx context.Context, source domain.Source) (io.ReadCloser, error) {
	if !source.IsURL() {
		return os.Open(source.Location)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.Location, nil)
	if err != nil {
		return nil, errors.New("its URL is malformed")
	}
	if request.URL.Scheme == "file" {
		name := request.URL.Path
		if rest := strings.TrimPrefix(name, "/"); filepath.VolumeName(rest) != "" {
			name = rest
		}
		return os.Open(name)
	}
	response, err := (&http.Client{Transport: b.Audited(http.DefaultTransport)}).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // without the URL, which may hold a token
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, cmp.Or(http.StatusText(response.StatusCode), "(unknown)"))
	}
	return response.Body, nil
}
