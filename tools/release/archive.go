package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
)

// target is a system and a processor, as in linux/amd64.
type target string

type file struct {
	content []byte
	mode    fs.FileMode
}

// folder names no version, so that one address always leads to the newest release.
func (t target) folder() string { return "lintel_" + strings.ReplaceAll(string(t), "/", "_") }

func (t target) zipped() bool { return strings.HasPrefix(string(t), "windows/") }

func (t target) archive() string {
	if t.zipped() {
		return t.folder() + ".zip"
	}
	return t.folder() + ".tar.gz"
}

// pack records nothing of the machine: no owner, no umask, no order of a folder and no time but the given one.
func (t target) pack(files map[string]file, at time.Time) ([]byte, error) {
	var out bytes.Buffer
	names := slices.Sorted(maps.Keys(files))
	if t.zipped() {
		archive := zip.NewWriter(&out)
		for _, name := range names {
			header := &zip.FileHeader{Name: t.folder() + "/" + name, Method: zip.Deflate, Modified: at}
			header.SetMode(files[name].mode)
			entry, err := archive.CreateHeader(header)
			if err != nil {
				return nil, err
			}
			if _, err := entry.Write(files[name].content); err != nil {
				return nil, err
			}
		}
		err := archive.Close()
		return out.Bytes(), err
	}
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, name := range names {
		f := files[name]
		if err := archive.WriteHeader(&tar.Header{Name: t.folder() + "/" + name, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: at}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return out.Bytes(), err
}
