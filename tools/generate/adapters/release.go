package adapters

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/lintel/lintel/tools/generate/domain"
)

// CheckCompatible compares the schemas on disk with those of the highest version tag that HEAD descends
// from, not counting pre-releases. Its error names each breaking change.
func CheckCompatible(dir string, report io.Writer) error {
	root, err := moduleRoot(dir)
	if err != nil {
		return err
	}
	tag, err := lastRelease(root)
	if err != nil {
		return err
	}
	if tag == "" {
		_, err := fmt.Fprintln(report, "Nothing is released yet: no version tag has a schema to break.")
		return err
	}
	paths, err := output(root, "git", "ls-tree", "--name-only", "refs/tags/"+tag, schemaFolder)
	if err != nil {
		return err
	}
	var found []string
	for _, path := range strings.Fields(paths) {
		if !strings.HasSuffix(path, ".json") {
			continue
		}
		breaks, err := breaksSince(root, tag, path)
		if err != nil {
			return fmt.Errorf("compare %s: %w", path, err)
		}
		for _, line := range breaks {
			found = append(found, path+": "+line)
		}
	}
	if found != nil {
		return fmt.Errorf("these changes break %s:\n%s", tag, strings.Join(found, "\n"))
	}
	_, err = fmt.Fprintf(report, "No schema breaks %s.\n", tag)
	return err
}

func lastRelease(root string) (string, error) {
	listed, err := output(root, "git", "tag", "--merged", "HEAD")
	if err != nil {
		return "", err
	}
	tags := slices.DeleteFunc(strings.Fields(listed), func(tag string) bool { return !semver.IsValid(tag) || semver.Prerelease(tag) != "" })
	if len(tags) > 0 {
		return slices.MaxFunc(tags, semver.Compare), nil
	}
	shallow, err := output(root, "git", "rev-parse", "--is-shallow-repository")
	if shallow == "true" {
		return "", errors.New("a shallow clone may lack the last release: run git fetch --unshallow --tags")
	}
	return "", err
}

func breaksSince(root, tag, path string) ([]string, error) {
	now, err := os.ReadFile(filepath.Join(root, path))
	if errors.Is(err, fs.ErrNotExist) {
		return []string{"removed schema"}, nil
	} else if err != nil {
		return nil, err
	}
	then, err := output(root, "git", "show", "refs/tags/"+tag+":./"+path)
	if err != nil {
		return nil, err
	}
	var released, next domain.Schema
	if err := errors.Join(json.Unmarshal([]byte(then), &released), json.Unmarshal(now, &next)); err != nil {
		return nil, err
	}
	return domain.Breaks(&released, &next), nil
}
