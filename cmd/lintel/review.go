package main

import (
	"cmp"
	"context"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	headless "github.com/lintel/lintel/modules/headless/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	reviews "github.com/lintel/lintel/modules/review/adapters"
	review "github.com/lintel/lintel/modules/review/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func (a *assembly) reviewTool() tools.Tool {
	return reviews.Tool(reviews.Ground{
		Box: a.sandbox, Redact: a.parts.Redact, Run: a.crew.Run, Home: a.home, ContextWindow: a.kit.Model.Info().ContextWindow,
		Governed: func() bool { return a.guide().Section(prompt.Situation{}).Text != "" },
		Effect: func(ctx context.Context, dir, commit, scratch string) (protocol.ArchitectureChange, error) {
			return site{home: cmp.Or(scratch, a.home), dir: dir}.guide().Since(ctx, commit)
		},
	})
}

func reviewCommand(opts *options) *cobra.Command {
	var target protocol.ReviewTarget
	job := headless.Job{Tool: review.Tool, Stdout: os.Stdout, Stderr: os.Stderr}
	cmd := &cobra.Command{
		Use:   "review [--base BRANCH | --commit COMMIT] [INSTRUCTIONS]",
		Short: "Review the uncommitted changes, a branch or a commit",
		Args:  cobra.MaximumNArgs(1),
		RunE: here(opts.site, func(cmd *cobra.Command, at site, args []string) error {
			if target.Type = protocol.ReviewUncommitted; len(args) > 0 {
				target.Type, target.Instructions = protocol.ReviewCustom, args[0]
			}
			switch base, commit := cmd.Flags().Changed("base"), cmd.Flags().Changed("commit"); {
			case base && commit:
				return protocol.Errorf(protocol.CodeInvalid, "give --base or --commit, not both")
			case base:
				target.Type = protocol.ReviewBranch
			case commit:
				target.Type = protocol.ReviewCommit
			}
			job.Arguments, _ = json.Marshal(target) // strings always encode
			return opts.runJob(cmd.Context(), at, job)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&target.Branch, "base", "", "review all work since the fork from this `branch`")
	flags.StringVar(&target.Sha, "commit", "", "review this `commit`")
	flags.BoolVar(&job.ReviewJSON, "json", false, "print the review as one JSON object")
	flags.StringVarP(&job.Model, "model", "m", "", "use this `provider/model`")
	flags.StringVar(&job.Effort, "effort", "", "reason with this `effort`, such as low, medium or high")
	flags.Bool("uncommitted", false, "") // Codex's name for the default
	flags.Lookup("uncommitted").Hidden = true
	return cmd
}
