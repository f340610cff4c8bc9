package domain

import (
	"bytes"
	"encoding/json"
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
	Source Source `json:"source"`
	// Resolved is where exactly these files were found.
	Resolved   Source          `json:"resolved"`
	Entry      Manifest        `json:"entry,omitzero"`
	SkillsOnly bool            `json:"skillsOnly,omitempty"`
	Files      map[string]File `json:"files"`
}

// File is the pinned state of one file.
type File struct {
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// Changes says how a pin's content differs from an earlier one's.
func (p Pin) Changes(old Pin) (changes []string) {
	for name, file := range p.Files {
		if was, ok := old.Files[name]; !ok {
			changes = append(changes, name+" is new")
		} else if was.SHA256 != file.SHA256 {
			changes = append(changes, name+" has changed")
		}
	}
	for name := range old.Files {
		if _, ok := p.Files[name]; !ok {
			changes = append(changes, name+" is gone")
		}
	}
	slices.Sort(changes)
	now, _ := json.Marshal(p.Entry) // both were decoded from JSON
	if was, _ := json.Marshal(old.Entry); !bytes.Equal(now, was) {
		changes = append(changes, "its entry in the marketplace has changed")
	}
	if p.SkillsOnly != old.SkillsOnly {
		changes = append(changes, "one has only its skills, and the other all its parts")
	}
	return changes
}
