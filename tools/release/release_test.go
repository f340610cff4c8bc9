package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"time"
)

// It fails as soon as the project takes a dependency that could not be shipped.
func TestNoticesOfThisRepository(t *testing.T) {
	notices, err := source{dir: "../.."}.notices()
	if err != nil {
		t.Fatal(err)
	}
	for why, want := range map[string]string{
		"the standard library":    "\nGo: LICENSE\n",
		"linked only on Windows":  "\ngithub.com/inconshreveable/mousetrap v",
		"bundled in the web page": "\n== preact\n",
	} {
		if !strings.Contains(string(notices), want) {
			t.Errorf("the notices lack %q, which is %s", want, why)
		}
	}
	if strings.Contains(string(notices), "rogpeppe/go-internal") {
		t.Error("the notices name a module that only tests use")
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	at := time.Date(2030, 1, 2, 3, 4, 6, 0, time.UTC)
	packed, err := target("windows/arm64").pack(map[string]file{"lintel.exe": {[]byte("MZ"), 0o755}}, at)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	if content, err := fs.ReadFile(archive, "lintel_windows_arm64/lintel.exe"); string(content) != "MZ" || !archive.File[0].Modified.Equal(at) {
		t.Errorf("read %q of %v: %v", content, archive.File[0].Modified, err)
	}
}
