package main

import (
	"cmp"
	"context"
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/lintel/lintel/contracts/protocol"
	headless "github.com/lintel/lintel/modules/headless/contract"
	models "github.com/lintel/lintel/modules/model/adapters"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
	builtin "github.com/lintel/lintel/modules/tools/adapters"
	tools "github.com/lintel/lintel/modules/tools/contract"
	workspaces "github.com/lintel/lintel/modules/workspace/adapters"
	worktrees "github.com/lintel/lintel/modules/worktree/adapters"
	worktree "github.com/lintel/lintel/modules/worktree/contract"
)

func (s site) worktrees() worktree.Store { return worktrees.New(s.home, workspaces.Walk) }

// originOf gives a thread's folder or, while it is in its worktree, the folder that this is a copy of.
func (o *options) originOf(thread *protocol.Thread) (site, error) {
	if thread.WorktreeOf != "" {
		if origin, err := o.site(thread.WorktreeOf); err == nil && origin.worktrees().Holding(thread.Cwd) != "" {
			return origin, nil
		}
	}
	at, err := o.site(thread.Cwd)
	if at.dir != thread.WorktreeOf {
		thread.WorktreeOf = ""
	}
	return at, err
}

// enterWorktree moves a rig from the origin to the thread's worktree, if it has or wants one.
func (r *rig) enterWorktree(ctx context.Context, thread *protocol.Thread) (leave func() error, err error) {
	if !thread.WantsWorktree && thread.WorktreeOf == "" {
		return func() error { return nil }, nil
	}
	id := thread.ID
	if thread.Cwd != r.dir { // a fork shares the worktree of its original
		id = cmp.Or(r.worktrees().Holding(thread.Cwd), id)
	}
	thread.WorktreeOf, r.origin = r.dir, cmp.Or(r.origin, r.dir)
	r.dir, leave, err = r.worktrees().Enter(ctx, id, r.dir)
	return leave, err
}

func (a *assembly) mergeTool() tools.Tool {
	return worktrees.Tool(a.worktrees(), func(dir string, draft func(patch.Site) (patch.Plan, error)) (tools.Action, error) {
		return builtin.Edit(patches.New(), a.sandbox, dir, draft)
	}, a.crew.Idle)
}

func (o *options) worktreeHandlers() []protocol.Handler {
	return []protocol.Handler{
		listed(o, protocol.WorktreeList, func(ctx context.Context, at site) ([]protocol.Worktree, error) {
			return at.worktrees().List(ctx, at.dir)
		}),
		placed(o.site, protocol.WorktreeRemove, func(ctx context.Context, at site, params protocol.WorktreeRemoveParams) (protocol.Empty, error) {
			return protocol.Empty{}, at.worktrees().Remove(ctx, params)
		}),
	}
}

func worktreeCommand(opts *options) *cobra.Command {
	list := here(opts.site, func(cmd *cobra.Command, at site, _ []string) error {
		all, err := at.worktrees().List(cmd.Context(), at.dir)
		if err != nil {
			return err
		}
		return worktrees.Print(os.Stdout, all)
	})
	cmd := &cobra.Command{Use: "worktree", Short: "List, merge or remove the worktrees of this folder", Args: cobra.NoArgs, RunE: list}

	var removal protocol.WorktreeRemoveParams
	remove := &cobra.Command{
		Use: "remove [--force] ID", Short: "Delete a worktree", Args: cobra.ExactArgs(1),
		RunE: here(opts.site, func(cmd *cobra.Command, at site, args []string) error {
			removal.ID = args[0]
			return at.worktrees().Remove(cmd.Context(), removal)
		}),
	}
	remove.Flags().BoolVar(&removal.Force, "force", false, "also if it has changes that are not merged")
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the worktrees, with the files that are not merged", Args: cobra.NoArgs, RunE: list}, mergeCommand(opts), remove)
	return cmd
}

func mergeCommand(opts *options) *cobra.Command {
	var in worktrees.MergeInput
	job := headless.Job{Tool: worktrees.MergeTool, Stdout: os.Stdout, Stderr: os.Stderr}
	cmd := &cobra.Command{
		Use: "merge [flags] ID", Short: "Bring a worktree's changes into this folder, through the architecture gate", Args: cobra.ExactArgs(1),
		RunE: here(opts.site, func(cmd *cobra.Command, at site, args []string) error {
			in.Name = args[0]
			job.Arguments, _ = json.Marshal(in) // a string and a boolean always encode
			// The user asks for just this edit.
			job.Mode, job.Sandbox = protocol.ModeAuto, protocol.SandboxWorkspaceWrite
			job.Model = models.None
			job.Ephemeral = true // it is no conversation to resume
			return opts.runJob(cmd.Context(), at, job)
		}),
	}
	cmd.Flags().BoolVar(&in.Markers, "markers", false, "where lines conflict, write both versions instead of refusing")
	return cmd
}
