// Package adapters reads settings and the record of trust from the disk.
package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	config "github.com/lintel/lintel/modules/config/contract"
	"github.com/lintel/lintel/modules/config/domain"
	disk "github.com/lintel/lintel/modules/disk/contract"
)

const settingsFile = "config.yaml"

type loader struct {
	config.Sources
	env domain.Environment
}

// New returns a loader that reads its sources afresh at each call. It is safe for concurrent use.
func New(sources config.Sources) config.Loader {
	return loader{sources, domain.NewEnvironment(sources.Environ)}
}

func (l loader) Load(into any) error {
	target := reflect.Indirect(reflect.ValueOf(into))
	if target.Kind() != reflect.Struct || !target.CanSet() {
		return fmt.Errorf("load settings: %T is not a pointer to a struct", into)
	}
	user, err := l.userSettings()
	if err != nil {
		return err
	}
	project, err := l.projectSettings()
	if err != nil {
		return err
	}
	merged := domain.Merge(domain.Merge(user, project), l.env.Settings(target.Type()))
	for i, pair := range l.Overrides {
		override, err := domain.ParseOverride(i+1, pair, target.Type())
		if err != nil {
			return err
		}
		merged = domain.Merge(merged, override)
	}
	return domain.Decode(merged, target, l.env)
}

func (l loader) userSettings() (domain.Value, error) {
	path, err := l.inHome(settingsFile)
	if err != nil {
		return domain.Value{}, err
	}
	data, err := disk.ReadFile(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		if target, err := os.Readlink(path); err == nil {
			return domain.Value{}, domain.Invalid(path, "it is a link to %s, which is missing", target)
		}
		return domain.Value{}, nil
	} else if err != nil {
		return domain.Value{}, unreadable(path, err)
	}
	return domain.ParseFile(path, data)
}

// projectSettings opens nothing in a project that the user has never trusted.
func (l loader) projectSettings() (domain.Value, error) {
	root, names, err := l.locate()
	if err != nil || len(names) == 0 {
		return domain.Value{}, err
	}
	trusted, err := l.record(root)
	if err != nil || trusted.digest == "" {
		return domain.Value{}, err
	}
	files, err := l.readProject(root, names)
	if err != nil || digest(files) != trusted.digest {
		return domain.Value{}, err
	}
	return domain.ParseFile(filepath.Join(root, projectFolder, settingsFile), files[projectFolder+"/"+settingsFile])
}

// inHome refuses an empty Home, which would make the working folder's files the user's own.
func (l loader) inHome(name string) (string, error) {
	if l.Home == "" {
		return "", domain.Invalid("LINTEL_HOME", "no state folder is known; set this variable")
	}
	return filepath.Join(l.Home, name), nil
}
