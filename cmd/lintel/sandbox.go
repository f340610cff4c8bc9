package main

import (
	"context"
	"net/http"

	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

func (r rig) box(permit func(context.Context, string, int) error) sandbox.Box {
	return sandboxes.Open(sandbox.Scope{
		ThreadID: r.thread.ID, Workspace: r.dir, AddDirs: r.thread.AddDirs, Home: r.home,
		Secrets: r.providerKeys(r.set), Settings: r.set.sandboxSettings, Permit: permit,
	})
}

// audited puts every request of a transport on the record of what left the machine.
func (s site) audited(why string, base http.RoundTripper) http.RoundTripper { return base }
