package domain

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

const nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-_."

// Name makes a text fit to name a plugin, and so a folder. It is empty if nothing of the text can be kept.
func Name(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !strings.ContainsRune(nameCharacters, r) })
	name := strings.Join(words, "-")
	return strings.Trim(name[:min(len(name), 64)], "-.")
}

// SplitEntry reads NAME@MARKETPLACE. Neither git@host:path nor a URL with a login is one.
func SplitEntry(text string) (name, marketplace string, ok bool) {
	name, marketplace, ok = strings.Cut(text, "@")
	plain := name != "" && name[0] != '.' && strings.Trim(strings.ToLower(name), nameCharacters) == ""
	return name, marketplace, ok && plain && (strings.Contains(marketplace, "@") || !overSSH(marketplace))
}

// overSSH reports whether a location has the form host:path. One letter before the colon is a drive.
func overSSH(location string) bool {
	host, rest, ok := strings.Cut(location, ":")
	return ok && len(host) > 1 && !strings.ContainsAny(host, `/\`) && !strings.HasPrefix(rest, "//")
}

// IsURL reports whether the source is not a path of this machine.
func (s Source) IsURL() bool { return strings.Contains(s.Location, "://") || overSSH(s.Location) }

// Host is the machine that holds the source, or "" for this one.
func (s Source) Host() string {
	if overSSH(s.Location) {
		host, _, _ := strings.Cut(s.Location, ":")
		return host[strings.LastIndex(host, "@")+1:]
	}
	if address, err := url.Parse(s.Location); err == nil && s.IsURL() && address.Scheme != "file" {
		return address.Host
	}
	return ""
}

// File is the last element of the location.
func (s Source) File() string {
	location, _, _ := strings.Cut(s.Location, "?")
	return path.Base(strings.NewReplacer(`\`, "/", ":", "/").Replace(location))
}

var archiveEndings = []string{".zip", ".tar.gz", ".tgz", ".tar"}

// IsArchive reports whether the source is a zip or tar file.
func (s Source) IsArchive() bool {
	return s.SHA256 != "" || slices.ContainsFunc(archiveEndings, func(end string) bool { return strings.HasSuffix(s.File(), end) })
}

// Stem names a plugin that does not name itself.
func (s Source) Stem() string {
	stem := s.File()
	for _, end := range append([]string{".git"}, archiveEndings...) {
		stem = strings.TrimSuffix(stem, end)
	}
	return cmp.Or(Name(path.Base(s.Path)), Name(stem))
}

// String shows the source without a login or a query, which may hold a token.
func (s Source) String() string {
	text := s.Location
	if address, err := url.Parse(text); err == nil && address.Host != "" {
		address.User, address.RawQuery = nil, ""
		text = address.String()
	} else if scheme, rest, ok := strings.Cut(text, "://"); ok && err != nil {
		rest, _, _ = strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "?")
		text = scheme + "://" + rest
	}
	if s.Ref != "" {
		text += "#" + s.Ref
	}
	if folder := path.Clean(s.Path); folder != "." {
		text += " (" + folder + ")"
	}
	return text
}

// GitHub gives the URL that owner/repository stands for, or "" for any other text.
func GitHub(text string) string {
	owner, repository, _ := strings.Cut(strings.ToLower(text), "/")
	if owner == "" || repository == "" || strings.Contains(owner, ".") || strings.Trim(owner+repository, nameCharacters) != "" {
		return ""
	}
	return "https://github.com/" + strings.TrimSuffix(text, ".git") + ".git"
}
