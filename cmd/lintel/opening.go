package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lintel/lintel/contracts/protocol"
)

// openingFlags declares the flags of every command that opens a thread.
func openingFlags(flags *pflag.FlagSet, opening *protocol.Opening) {
	flags.StringVarP(&opening.Model, "model", "m", "", "use this `provider/model`")
	flags.StringVar(&opening.Effort, "effort", "", "reason with this `effort`, such as low, medium or high")
	flags.StringVar((*string)(&opening.Mode), "mode", "", "use this `mode`: plan, build, edit, auto or yolo")
	flags.StringVarP((*string)(&opening.Sandbox), "sandbox", "s", "", "confine commands at this `level`: read-only, workspace-write or danger-full-access")
	flags.StringVarP((*string)(&opening.ApprovalPolicy), "ask-for-approval", "a", "", "ask under this `policy`: untrusted, on-request or never")
	flags.BoolVar(&opening.Worktree, "worktree", false, "work in a git worktree that starts as a copy of this folder")
	flags.StringArrayVar(&opening.AddDirs, "add-dir", nil, "let the agent also write this `folder`")
	opening.KeepDirs = true
}

// addedFolders resolves a thread's added folders. One that it had earlier and that is gone is dropped.
func (r *rig) addedFolders(thread *protocol.Thread) (resolved []string, err error) {
	for _, given := range thread.AddDirs {
		if dir, err := realFolder(given); err != nil {
			if stored, _ := r.store().Read(thread.ID, false); !errors.Is(err, fs.ErrNotExist) || !slices.Contains(stored.AddDirs, given) {
				return nil, protocol.Errorf(protocol.CodeInvalid, "open an added folder: %v", err)
			}
			r.gone = append(r.gone, given)
		} else if !slices.Contains(resolved, dir) {
			resolved = append(resolved, dir)
		}
	}
	return resolved, nil
}

// insist gives -c the weight of a flag. As a mere setting it would yield to a stored thread's setup, and to --mode.
// It returns the keys that are no part of a setup.
func (o *options) insist(set settings, flags *protocol.Setup) (others []string) {
	var given protocol.Setup
	for _, override := range o.overrides {
		switch key, _, _ := strings.Cut(override, "="); strings.TrimSpace(key) {
		case "model":
			given.Model = set.Model
		case "model_reasoning_effort":
			given.Effort = set.Effort
		case "sandbox_mode":
			given.Sandbox = set.Sandbox
		case "approval_policy":
			given.ApprovalPolicy = set.ApprovalPolicy
		case "mode":
			given.Mode = set.Mode
		default:
			others = append(others, key)
		}
	}
	flags.Model, flags.Effort, flags.Mode = cmp.Or(flags.Model, given.Model), cmp.Or(flags.Effort, given.Effort), cmp.Or(flags.Mode, given.Mode)
	flags.Sandbox, flags.ApprovalPolicy = cmp.Or(flags.Sandbox, given.Sandbox), cmp.Or(flags.ApprovalPolicy, given.ApprovalPolicy)
	return others
}

// forced is insist for a server, which reports bad settings to each client that opens a thread.
func (o *options) forced(at site, flags protocol.Setup) protocol.Setup {
	if len(o.overrides) > 0 {
		found, _ := at.outfit()
		o.insist(found.set, &flags)
	}
	return flags
}

// firstInput is a prompt with the images that -i names. As in Codex, a value may be a list with commas.
func firstInput(text string, images []string) ([]protocol.Input, error) {
	input := []protocol.Input{{Type: protocol.InputText, Text: text}}
	for _, image := range images {
		names := []string{image}
		if _, err := os.Stat(image); err != nil {
			names = strings.Split(image, ",")
		}
		for _, name := range names {
			path, err := filepath.Abs(name)
			if err != nil {
				return nil, err
			}
			input = append(input, protocol.Input{Type: protocol.InputLocalImage, Path: path})
		}
	}
	return input, nil
}
