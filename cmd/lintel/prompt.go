package main

import (
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	prompts "github.com/lintel/lintel/modules/prompt/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func (r rig) prompt() (prompt.Compose, []tools.Tool) { return prompts.Compose, nil }
