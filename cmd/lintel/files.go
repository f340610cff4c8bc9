package main

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	attachments "github.com/lintel/lintel/modules/agent/adapters"
	workspaces "github.com/lintel/lintel/modules/workspace/adapters"
)

func (o *options) fileHandlers() []protocol.Handler {
	var finder workspaces.Finder
	return []protocol.Handler{
		placed(o.site, protocol.FileSearch, func(ctx context.Context, at site, p protocol.FileSearchParams) (protocol.Page[protocol.FileMatch], error) {
			return attachments.Folder(at.dir).Search(ctx, p, finder.Search)
		}),
		placed(o.site, protocol.FileCreate, func(_ context.Context, at site, p protocol.FileCreateParams) (protocol.Empty, error) {
			return protocol.Empty{}, attachments.Folder(at.dir).Create(p.Files, workspaces.Create)
		}),
	}
}
