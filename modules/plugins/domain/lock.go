package domain

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// Lock is the record of what is installed.
type Lock struct {
	Plugins      map[string]Pin    `json:"plugins,omitempty"`
	Marketplaces map[string]Source `json:"marketplaces,omitempty"`
}

// Source is where a plugin or a marketplace comes from.
type Source struct {
	// Location is an absolute path or a URL.
	Location string `json:"location"`
	// Ref is a branch, tag or commit of a git repository.
	Ref string `json:"ref,omitempty"`
	// Path is a folder inside it.
	Path string `json:"path,omitempty"`
	// SHA256 is that of an archive.
	SHA256 string `json:"sha256,omitempty"`
}

// Pin is one plugin as the user agreed to it.
type Pin struct {
	// Source is that of the plugin, or of the marketplace that has the Entry.
	Source     Source          `json:"source"`
	Entry      Manifest        `json:"entry,omitzero"`
	SkillsOnly bool            `json:"skillsOnly,omitempty"`
	Files      map[string]File `json:"files"`
}

// File is the pinned state of one file.
type File struct {
	SHA256     string `json:"sha256"`
	Size       int64  `json:"size"`
	Executable bool   `json:"executable,omitempty"`
}

// Digest names the pinned content.
func (p Pin) Digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		fmt.Fprintf(hash, "%q %s\n", name, p.Files[name].SHA256)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
