package adapters

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/acp/domain"
)

// modelsWait is how long a new session waits for the list of models. Without it, the picker has only
// the model in use.
const modelsWait = time.Second

func (a *agent) NewSession(ctx context.Context, request wire.NewSessionRequest) (wire.NewSessionResponse, error) {
	s, thread, err := a.open(ctx, wire.LoadSessionRequest{Cwd: request.Cwd, AdditionalDirectories: request.AdditionalDirectories, McpServers: request.McpServers},
		func(client protocol.Client, opening protocol.Opening) (protocol.ThreadResult, error) {
			return protocol.Call(ctx, client, protocol.ThreadStart, protocol.ThreadStartParams{Opening: opening})
		})
	if err != nil {
		return wire.NewSessionResponse{}, refusal(err)
	}
	return wire.NewSessionResponse{SessionId: s.id, Modes: domain.Modes(thread.Mode), ConfigOptions: domain.Choices(thread.Setup, s.models)}, nil
}

func (a *agent) LoadSession(ctx context.Context, request wire.LoadSessionRequest) (wire.LoadSessionResponse, error) {
	return a.reopen(ctx, request, true)
}

func (a *agent) ResumeSession(ctx context.Context, request wire.ResumeSessionRequest) (wire.ResumeSessionResponse, error) {
	loaded, err := a.reopen(ctx, wire.LoadSessionRequest(request), false)
	return wire.ResumeSessionResponse(loaded), err
}

func (a *agent) reopen(ctx context.Context, request wire.LoadSessionRequest, replay bool) (wire.LoadSessionResponse, error) {
	s, thread, err := a.open(ctx, request, func(client protocol.Client, opening protocol.Opening) (protocol.ThreadResult, error) {
		opening.ExcludeTurns = !replay
		return protocol.Call(ctx, client, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: string(request.SessionId), Opening: opening})
	})
	if err != nil {
		return wire.LoadSessionResponse{}, refusal(err)
	}
	history := domain.NewTranscript(thread.Cwd)
	for _, turn := range thread.Turns {
		s.tell(history.Replay(turn))
	}
	s.tell(history.Show(protocol.UsageUpdated{TokenUsage: thread.TokenUsage}))
	s.listen()
	return wire.LoadSessionResponse{Modes: domain.Modes(thread.Mode), ConfigOptions: domain.Choices(thread.Setup, s.models)}, nil
}

// open makes a session of the thread that join starts or resumes.
func (a *agent) open(ctx context.Context, request wire.LoadSessionRequest, join func(protocol.Client, protocol.Opening) (protocol.ThreadResult, error)) (*session, protocol.Thread, error) {
	if !filepath.IsAbs(request.Cwd) {
		return nil, protocol.Thread{}, protocol.Errorf(protocol.CodeInvalid, "cwd must be an absolute path, not %q", request.Cwd)
	}
	servers, err := domain.McpServers(request.McpServers)
	if err == nil {
		err = a.replace(request.SessionId, nil) // a thread that stayed open would keep its old servers
	}
	if err != nil {
		return nil, protocol.Thread{}, err
	}
	opening := a.opening
	opening.Cwd, opening.McpServers, opening.KeepDirs = request.Cwd, servers, false
	// An empty list, unlike none, takes away the folders that the thread had.
	opening.AddDirs = append([]string{}, slices.Concat(opening.AddDirs, request.AdditionalDirectories)...)
	client := a.connect()
	opened, err := join(client, opening)
	if err != nil {
		return nil, protocol.Thread{}, errors.Join(err, client.Close())
	}
	listing, stop := context.WithTimeout(ctx, modelsWait)
	defer stop()
	models, _ := protocol.Call(listing, client, protocol.ModelList, protocol.Place{Cwd: opened.Thread.Cwd})
	s := newSession(a.editor, client, opened.Thread, models.Data, a.forms.Load())
	return s, opened.Thread, a.replace(s.id, s)
}
