package adapters

import (
	"os"
	"path/filepath"
	"slices"

	config "github.com/lintel/lintel/modules/config/contract"
	"github.com/lintel/lintel/modules/config/domain"
)

const (
	projectFolder = ".lintel"
	mcpFile       = ".mcp.json"
)

func (l loader) Project() (config.Project, error) {
	root, names, err := l.locate()
	project := config.Project{Root: root}
	if err == nil && len(names) > 0 {
		project.Files, err = l.readProject(root, names)
	}
	if err != nil {
		return config.Project{Root: root}, err
	}
	held, err := l.record(root)
	if err != nil {
		return project, err
	}
	same := held.digest == digest(project.Files)
	project.Trusted, project.Changed = same && len(names) > 0, !same && held.digest != "" && held.digest != digest(nil)
	project.Lapsed, err = l.lapsed(project)
	return project, err
}

// Withheld says why a section of a project's settings is off, or is empty if none waits for trust.
func Withheld(project config.Project, section string) string {
	const name = projectFolder + "/" + settingsFile
	if settings, err := domain.ParseFile("", project.Files[name]); project.Trusted || err != nil || !settings.Fills(section) {
		return ""
	}
	why := "The " + section + " in " + name + " are off until you run `lintel trust`."
	if project.Changed {
		why += " The project's settings or scripts have changed since you trusted them."
	}
	return why
}

// Sets tells the keys of a section in which a project's trusted settings have a part.
func Sets(project config.Project, section string) func(key string) bool {
	if !project.Trusted {
		return func(string) bool { return false }
	}
	settings, err := domain.ParseFile("", project.Files[projectFolder+"/"+settingsFile])
	return func(key string) bool { return err != nil || settings.Has(section, key) }
}

// locate returns the project's root, and which of .lintel and .mcp.json it has. Outside any
// project the root is the working folder.
func (l loader) locate() (root string, names []string, err error) {
	start, err := l.start()
	if err != nil {
		return "", nil, err
	}
	for root = start; ; root = filepath.Dir(root) {
		info, err := os.Stat(filepath.Join(root, projectFolder))
		if err == nil && info.IsDir() && !isAny(info, l.homes()) {
			names = append(names, projectFolder)
			break
		}
		if exists(filepath.Join(root, ".git")) {
			break
		}
		if root == filepath.Dir(root) {
			root = start
			break
		}
	}
	if exists(filepath.Join(root, mcpFile)) {
		names = append(names, mcpFile)
	}
	return root, names, nil
}

// start is the working folder, with links resolved.
func (l loader) start() (string, error) {
	dir, err := filepath.Abs(l.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", unreadable(l.Dir, err)
	}
	return dir, nil
}

// homes returns the user's own state folders: ~/.lintel stays one while Home is elsewhere.
func (l loader) homes() []os.FileInfo {
	paths := []string{l.Home}
	for _, name := range []string{"HOME", "USERPROFILE"} {
		if dir := l.env.Get(name); dir != "" {
			paths = append(paths, filepath.Join(dir, projectFolder))
		}
	}
	var found []os.FileInfo
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			found = append(found, info)
		}
	}
	return found
}

func isAny(info os.FileInfo, others []os.FileInfo) bool {
	return slices.ContainsFunc(others, func(other os.FileInfo) bool { return os.SameFile(info, other) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
