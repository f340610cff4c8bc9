package domain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
)

// reader finds the parts that manifests name, and keeps the first error.
type reader struct {
	files fs.FS
	root  string
	err   error
	// missing are the paths that a manifest names in vain.
	missing []string
}

func (r *reader) present(names ...string) (found []string) {
	for _, name := range names {
		if _, err := fs.Stat(r.files, name); err == nil {
			found = append(found, name)
		}
	}
	return found
}

// values reads a field that holds one value or a list of them.
func values(field json.RawMessage) []any {
	var value any
	_ = json.Unmarshal(field, &value) // it is absent, or came out of a decoder
	if list, isList := value.([]any); isList || value == nil {
		return list
	}
	return []any{value}
}

func (r *reader) paths(fields ...json.RawMessage) (found []string) {
	for _, field := range fields {
		for _, value := range values(field) {
			if name, ok := value.(string); ok {
				found = append(found, r.inside(name)...)
			}
		}
	}
	return found
}

func (r *reader) inside(name string) []string {
	clean, err := Inside(name)
	if err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("read the manifest: %w", err))
		return nil
	}
	found := r.present(clean)
	if found == nil {
		r.missing = append(r.missing, clean+", which the manifest names but is not there")
	}
	return found
}

// Inside cleans a slash-separated path, and refuses one that leads out of the folder where it starts.
func Inside(name string) (string, error) {
	clean := path.Clean(name)
	if _, err := filepath.Localize(clean); err != nil {
		return "", fmt.Errorf("the path %q leads out of its folder", name)
	}
	return clean, nil
}

func (r *reader) listedOr(usual string, fields ...json.RawMessage) []string {
	if listed := r.paths(fields...); len(listed) > 0 {
		return listed
	}
	return r.present(usual)
}

func (r *reader) absolute(names []string) (paths []string) {
	for _, name := range names {
		if full := filepath.Join(r.root, name); !slices.Contains(paths, full) {
			paths = append(paths, full)
		}
	}
	return paths
}

// objects gives the JSON objects in the first usual file, in the files that the fields name, and in the fields.
func (r *reader) objects(usual []string, fields ...json.RawMessage) (objects []map[string]any) {
	names := slices.Concat(usual[:min(1, len(usual))], r.paths(fields...))
	for i, name := range names {
		if slices.Index(names, name) == i {
			var object map[string]any
			r.err = cmp.Or(r.err, readJSON(r.files, name, &object))
			objects = append(objects, object)
		}
	}
	for _, field := range fields {
		for _, value := range values(field) {
			if object, ok := value.(map[string]any); ok {
				objects = append(objects, object)
			}
		}
	}
	return objects
}
