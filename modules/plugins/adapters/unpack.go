package adapters

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/modules/plugins/domain"
)

const (
	maxBytes   = 256 << 20
	maxEntries = 50_000
	maxDepth   = 32
)

var errTooLarge = fmt.Errorf("it is larger than %d MiB", maxBytes>>20)

// folder is a new tree that takes only so much, and nothing outside itself.
type folder struct {
	*os.Root
	bytes   int64
	entries int
}

func newFolder(parent string) (*folder, error) {
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &folder{Root: root}, err
}

// admit counts an entry, and makes the folder that holds it.
func (f *folder) admit(name string) (string, error) {
	if f.entries++; f.entries > maxEntries {
		return "", fmt.Errorf("it has more than %d files and folders", maxEntries)
	}
	name, err := domain.Inside(name)
	if err != nil {
		return "", err
	}
	if strings.Count(name, "/") >= maxDepth {
		return "", fmt.Errorf("%q is more than %d folders deep; a link may lead to its own folder", name, maxDepth)
	}
	return name, f.MkdirAll(path.Dir(name), 0o755)
}

func (f *folder) write(name string, mode fs.FileMode, content io.Reader) (domain.File, error) {
	pinned, permissions := domain.File{}, fs.FileMode(0o644)
	if mode&0o111 != 0 {
		permissions = 0o755
	}
	file, err := f.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, permissions)
	if err != nil {
		return pinned, err
	}
	hash := sha256.New()
	pinned.Size, err = io.Copy(io.MultiWriter(file, hash), io.LimitReader(content, maxBytes-f.bytes+1))
	if f.bytes += pinned.Size; f.bytes > maxBytes {
		err = errTooLarge
	}
	pinned.SHA256 = fmt.Sprintf("%x", hash.Sum(nil))
	return pinned, errors.Join(err, file.Close())
}

// member adds one member of an archive. The content of a link is its target.
func (f *folder) member(name string, mode fs.FileMode, size int64, content io.Reader) error {
	name, err := f.admit(name)
	switch {
	case err != nil || mode.IsDir():
		return err
	case size < 0 || size > maxBytes-f.bytes:
		return errTooLarge
	case mode&fs.ModeSymlink != 0:
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		if err != nil {
			return err
		}
		return f.Symlink(string(target), name) // the root never follows it to the outside
	case !mode.IsRegular():
		return fmt.Errorf("%q is not a regular file", name)
	}
	_, err = f.write(name, mode, content)
	return err
}

func (f *folder) untar(stream io.Reader) error {
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case header.Typeflag == tar.TypeXGlobalHeader:
			_, err = f.admit(".")
		case header.Typeflag == tar.TypeSymlink:
			err = f.member(header.Name, fs.ModeSymlink, 0, strings.NewReader(header.Linkname))
		case header.Typeflag == tar.TypeLink:
			if header.Name, err = f.admit(header.Name); err == nil {
				err = f.Link(header.Linkname, header.Name)
			}
		default:
			err = f.member(header.Name, header.FileInfo().Mode(), header.Size, archive)
		}
		if err != nil {
			return err
		}
	}
}

// unpack reads a zip, tar or gzipped tar file.
func (f *folder) unpack(file io.ReaderAt, size int64) error {
	stream := bufio.NewReader(io.NewSectionReader(file, 0, size))
	switch magic, _ := stream.Peek(3); string(magic) {
	case "\x1f\x8b\x08":
		plain, err := gzip.NewReader(stream)
		if err != nil {
			return err
		}
		return f.untar(plain)
	case "PK\x03":
		archive, err := zip.NewReader(file, size)
		if err != nil {
			return err
		}
		for _, member := range archive.File {
			content, err := member.Open()
			if err != nil {
				return err
			}
			name := strings.ReplaceAll(member.Name, `\`, "/") // as Windows PowerShell writes them
			if err := errors.Join(f.member(name, member.Mode(), int64(member.UncompressedSize64), content), content.Close()); err != nil {
				return err
			}
		}
		return nil
	}
	return f.untar(stream)
}

// leftBehind reports whether a name is that of something which a machine makes for itself.
func leftBehind(name string) bool {
	return slices.Contains([]string{".git", "__pycache__", ".venv", ".DS_Store", "__MACOSX"}, name) || strings.HasPrefix(name, "._")
}

// seal copies what is at from into the folder under a name, and pins each file. A link becomes what it
// leads to, which source keeps from being outside.
func (f *folder) seal(source fs.FS, from, name string, pins map[string]domain.File) error {
	info, err := fs.Stat(source, from)
	if err != nil {
		if _, notLink := fs.ReadLink(source, from); notLink == nil {
			return fmt.Errorf("the link %q must be relative, and lead to something inside the source", from)
		}
		return err
	}
	if _, err := f.admit(name); err != nil {
		return err
	}
	if info.IsDir() {
		entries, err := fs.ReadDir(source, from)
		for _, entry := range entries {
			if err == nil && !leftBehind(entry.Name()) {
				err = f.seal(source, path.Join(from, entry.Name()), path.Join(name, entry.Name()), pins)
			}
		}
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%q is not a regular file", from)
	}
	file, err := source.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	if pins[name], err = f.write(name, info.Mode(), file); err != nil {
		return err
	}
	return f.Chtimes(name, time.Time{}, time.Unix(sealed, 0))
}
