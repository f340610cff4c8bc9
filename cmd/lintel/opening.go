package main

import (
	"path/filepath"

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
}

// firstInput is a prompt with the images that -i names.
func firstInput(text string, images []string) ([]protocol.Input, error) {
	input := []protocol.Input{{Type: protocol.InputText, Text: text}}
	for _, image := range images {
		path, err := filepath.Abs(image)
		if err != nil {
			return nil, err
		}
		input = append(input, protocol.Input{Type: protocol.InputLocalImage, Path: path})
	}
	return input, nil
}
