package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	configs "github.com/lintel/lintel/modules/config/adapters"
	config "github.com/lintel/lintel/modules/config/contract"
	model "github.com/lintel/lintel/modules/model/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
	plugins "github.com/lintel/lintel/modules/plugins/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// options are the flags that every command takes.
type options struct {
	dir       string
	overrides []string
}

type (
	modelSettings      = model.Settings
	permissionSettings = permission.Settings
	sandboxSettings    = sandbox.Settings
	checkpointSettings = checkpoint.Settings
)

// settings is config.yaml: the settings of each module, side by side.
type settings struct {
	modelSettings
	permissionSettings
	sandboxSettings
	checkpointSettings
	mcpSettings
	hookSettings
	memorySettings
	subagentSettings
	tuiSettings
}

// setup is what a new thread starts with. The model's default is the model module's own business.
func (s settings) setup() protocol.Setup {
	return protocol.Setup{Effort: s.Effort, Mode: s.Mode, Sandbox: s.Sandbox, ApprovalPolicy: s.ApprovalPolicy}
}

// site is a working folder, with the state folder and the settings that go with it.
type site struct {
	home, dir string
	// origin is the user's own folder, if dir is a worktree.
	origin string
	loader config.Loader
	// project and installed read the repository's own settings and the plugins, once.
	project   func() (config.Project, error)
	installed func() ([]plugins.Plugin, error)
}

// site resolves a working folder; an empty dir means the one that the flags name.
func (o *options) site(dir string) (site, error) {
	home, err := stateFolder()
	if err != nil {
		return site{}, err
	}
	if dir == "" {
		dir = o.dir
	}
	resolved, err := realFolder(dir)
	if err != nil {
		return site{}, protocol.Errorf(protocol.CodeInvalid, "open the working folder: %v", err)
	}
	at := site{home: home, dir: resolved, loader: configs.New(config.Sources{Home: home, Dir: resolved, Environ: os.Environ(), Overrides: o.overrides})}
	at.project, at.installed = sync.OnceValues(at.loader.Project), sync.OnceValues(at.plugins().Load)
	return at, nil
}

// trusted gives the repository's own files if the user trusts them. What cannot be read is not trusted.
func (s site) trusted() map[string][]byte {
	if project, err := s.project(); err == nil && project.Trusted {
		return project.Files
	}
	return nil
}

// admitted gives the repository's own settings, unless restrictions that the user trusted have lapsed.
func (s site) admitted() (config.Project, error) {
	project, err := s.project()
	if err != nil {
		return project, err
	}
	return project, configs.Admit(project)
}

// rootOf gives the root of the project, or of the worktree, that holds a working folder.
func (s site) rootOf(cwd string) string {
	read := s.project
	if cwd != s.dir || s.origin != "" {
		read = configs.New(config.Sources{Home: s.home, Dir: cwd, Environ: os.Environ()}).Project
	}
	project, _ := read()
	return cmp.Or(project.Root, cwd)
}

// outfit is a site whose settings have been read.
type outfit struct {
	site
	set settings
}

func (s site) outfit() (outfit, error) {
	loaded := settings{permissionSettings: permission.Settings{Mode: protocol.ModeAuto}}
	err := s.loader.Load(&loaded)
	return outfit{s, loaded}, err
}

func (o *options) outfit(dir string) (outfit, error) {
	at, err := o.site(dir)
	if err != nil {
		return outfit{}, err
	}
	return at.outfit()
}

func stateFolder() (string, error) {
	home := os.Getenv("LINTEL_HOME")
	if home == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", protocol.Errorf(protocol.CodeInvalid, "set LINTEL_HOME: %v", err)
		}
		home = filepath.Join(user, ".lintel")
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return "", fmt.Errorf("create the state folder: %w", err)
	}
	return realFolder(home)
}

func realFolder(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	return filepath.EvalSymlinks(dir)
}
